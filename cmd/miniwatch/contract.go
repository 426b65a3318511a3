package main

import (
	"os"

	"github.com/miniwatch/miniwatch/canary/contract"
)

type contractCmd struct{}

func (contractCmd) Help() string {
	return "Save it, edit it to match your app, and give it to canary or serve as --app.\n\n" +
		examples("contract > app.yaml")
}

type contractJSON struct {
	Name string `json:"name"`
	File string `json:"file"`
}

func (contractCmd) Run(c *cli) error {
	crosscue := contract.Crosscue()
	if c.JSON {
		return report(c, contractJSON{Name: crosscue.Name(), File: crosscue.String()}, nil)
	}
	_, err := os.Stdout.WriteString(crosscue.String())
	return err
}
