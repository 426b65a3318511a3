package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	// The scripts call back with these.
	Typed []string `arg:"" optional:"" passthrough:"all" help:"Used by the script: the words typed so far."`
}

func (completionCmd) Help() string {
	return examples(
		"completion bash >> ~/.bashrc",
		"completion zsh >> ~/.zshrc",
		"completion fish > ~/.config/fish/completions/miniwatch.fish",
	)
}

const bashCompletion = `_miniwatch() {
  local candidates=$(miniwatch completion bash "${COMP_WORDS[@]:0:$COMP_CWORD}")
  COMPREPLY=($(compgen -W "$candidates" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _miniwatch miniwatch
`

var completionScripts = map[string]string{
	"bash": bashCompletion,
	"zsh":  "autoload -Uz compinit bashcompinit && compinit && bashcompinit\n" + bashCompletion,
	"fish": "complete -c miniwatch -a '(miniwatch completion fish (commandline -opc))'\n",
}

func (cmd completionCmd) Run(parser *kong.Context) error {
	output := completionScripts[cmd.Shell]
	if len(cmd.Typed) > 0 {
		output = strings.Join(candidates(parser.Model.Node, cmd.Typed), "\n") + "\n"
	}
	_, err := fmt.Print(output)
	return err
}

// candidates returns the subcommands and flags that may follow the typed words.
func candidates(node *kong.Node, typed []string) (names []string) {
	for _, word := range typed {
		i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		if i >= 0 {
			node = node.Children[i]
		}
	}
	for _, child := range node.Children {
		names = append(names, child.Name)
	}
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if "--"+flag.Name == typed[len(typed)-1] && !flag.IsBool() {
			return nil // its value comes next, which may be a file
		}
		names = append(names, "--"+flag.Name)
	}
	return names
}
