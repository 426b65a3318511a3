package app

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// appJudge is how a check finds out whether the maintainer's app works.
type appJudge struct {
	// contract gives nil under --app none. It is a func so that commands which make no check never parse one.
	contract func() *contract.Contract
	command  *canary.Command
	appFlag  string
}

func newAppJudge(config CanaryConfig) (appJudge, error) {
	var judge appJudge
	switch strings.ToLower(strings.TrimSpace(config.App)) {
	case "", "crosscue":
		judge.contract = sync.OnceValue(contract.Crosscue)
	case "none":
		judge.contract = func() *contract.Contract { return nil }
		judge.appFlag = "--app none"
	default:
		own, err := readContract(config.App)
		if err != nil {
			return appJudge{}, err
		}
		judge.contract = func() *contract.Contract { return own }
		judge.appFlag = "--app " + shellQuote(filepath.Base(config.App))
	}
	if line := strings.TrimSpace(config.AppCommand); line != "" {
		judge.command = &canary.Command{Line: line, Timeout: config.AppTimeout}
	}
	return judge, nil
}

func readContract(path string) (*contract.Contract, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fail.Usage("--app must be crosscue, none or a contract's file: %w", err)
	}
	defer file.Close()
	own, err := contract.Read(file)
	if err != nil {
		return nil, fail.Usage("%s: %w", path, err)
	}
	return own, nil
}

// flags returns what another run needs in order to judge the same way. It goes
// into the issue, so it leaves out the command, which could hold a secret.
func (j appJudge) flags() string {
	if j.command == nil {
		return j.appFlag
	}
	return strings.TrimSpace(j.appFlag + ` --app-command "$YOUR_APP_COMMAND"`)
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
