package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// cannotRunCodes is cmd.exe's exit status for "not recognized".
var cannotRunCodes = []int{9009}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	path := cmp.Or(os.Getenv("ComSpec"), "cmd.exe")
	command := exec.CommandContext(ctx, path)
	// cmd.exe has rules of its own for quotes, so it gets the line as it was typed.
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(path) + ` /d /s /c "` + line + `"`}
	return command
}

// family is a job that kills its processes when its handle closes, which the
// system does for us even if we are killed outright.
type family struct {
	job windows.Handle
}

func newFamily() (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	return &family{job: job}, nil
}

func (f *family) start(command *exec.Cmd) error {
	if err := command.Start(); err != nil {
		return err
	}
	if err := f.adopt(command.Process); err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		return err
	}
	return nil
}

func (f *family) adopt(process *os.Process) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(process.Pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	return windows.AssignProcessToJobObject(f.job, handle)
}

func (f *family) kill() { _ = windows.CloseHandle(f.job) }
