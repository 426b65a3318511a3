package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

type healthCmd struct {
	Listen string `default:"${listen}" help:"Where the daemon listens."`
}

func (healthCmd) Help() string {
	return "It speaks of the daemon, not of Crosshare, and is meant for a container's health check.\n\n" +
		examples("health")
}

func (cmd healthCmd) Run(c *cli) error {
	host, port, err := net.SplitHostPort(cmd.Listen)
	if err != nil {
		return fail.Usage("--listen: %w", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	address := net.JoinHostPort(host, port)
	client := http.Client{Timeout: 4 * time.Second, Transport: &http.Transport{}} // with no proxy
	resp, err := client.Get("http://" + address + "/healthz")
	if err != nil {
		return fail.New(miniwatch.Unreachable, "no daemon answers at %s: %w; start one with `miniwatch serve`",
			address, httpx.Cause(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the daemon at %s answered %d; see its log", address, resp.StatusCode)
	}
	health := struct {
		Status string `json:"status"`
	}{Status: "ok"}
	return report(c, health, func(p printer) { p.line("ok") })
}
