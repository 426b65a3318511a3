package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestEveryCommandIsDocumented(t *testing.T) {
	manual := string(Must(os.ReadFile(filepath.Join(Root(), "docs", "commands.md"))))
	var visit func(*kong.Node)
	visit = func(node *kong.Node) {
		Contains(t, node.Detail, "Examples:\n\n\tminiwatch "+node.Path())
		Contains(t, manual, "`"+node.Path())
		for _, flag := range node.Flags {
			if flag.Name != "help" && flag.Name != "version" {
				Contains(t, manual, "--"+flag.Name)
				variable := "MINIWATCH_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
				Equal(t, "variable", flag.Envs, []string{variable})
			}
		}
		for _, child := range node.Children {
			visit(child)
		}
	}
	visit(newParser(&grammar{}).Model.Node)
}
