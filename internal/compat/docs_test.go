package compat

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func read(path string) string { return string(Must(os.ReadFile(filepath.Join(Root(), path)))) }

func TestTheTableOfVersionsMatchesTheCode(t *testing.T) {
	t.Parallel()
	apiVersion := regexp.MustCompile(`(?m)^  version: "(\d+)"`)
	api := apiVersion.FindStringSubmatch(read("internal/web/assets/openapi.yaml"))[1]
	want := map[string]string{
		"Result payload": strconv.Itoa(boards.Result{}.PayloadVersion()),
		"Alert payload":  strconv.Itoa(watch.AlertVersion),
		"Credentials":    strconv.Itoa(boards.CredentialsVersion),
		"Backup":         strconv.Itoa(backup.SchemaVersion),
		"Widget":         strconv.Itoa(app.WidgetVersion),
		"Issue marker":   strconv.Itoa(issuer.MarkerVersion),
		"HTTP API":       api,
		"CLI JSON":       api,
		"Go API":         version.Bare(),
	}
	for database := range databases {
		want["`"+database+"`"] = strconv.Itoa(len(migrationsOf(database)))
	}
	table := read("docs/compatibility.md")
	for contract, number := range want {
		if row := fmt.Sprintf("\n| %s | %s |", contract, number); !strings.Contains(table, row) {
			t.Errorf("docs/compatibility.md lacks the row %q", row)
		}
	}
}

const module = "github.com/miniwatch/miniwatch/"

// goList returns, for each of our packages, the packages in a field of `go list`.
func goList(field string) map[string][]string {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}}/ {{join .`+field+` "/ "}}/`, "./...")
	list.Dir = Root()
	packages := map[string][]string{}
	for line := range strings.Lines(string(Must(list.Output()))) {
		paths := strings.Fields(line)
		packages[paths[0]] = paths[1:]
	}
	return packages
}

// layerOf finds a package in the list in docs/architecture.md, where the longest match counts.
func layerOf(layers []string, importPath string) int {
	folder := strings.TrimPrefix(importPath, module)
	for folder != "" {
		if layer := slices.Index(layers, folder); layer >= 0 {
			return layer
		}
		folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
	}
	return slices.Index(layers, "./")
}

func TestImportsRunDownTheDocumentedList(t *testing.T) {
	t.Parallel()
	layout := strings.Split(read("docs/architecture.md"), "```")[1]
	layers := regexp.MustCompile(`(?m)^\S+/`).FindAllString(layout, -1)
	for importer, imports := range goList("Imports") {
		for _, imported := range imports {
			isOurs := strings.HasPrefix(imported, module)
			if isOurs && layerOf(layers, imported) < layerOf(layers, importer) {
				t.Errorf("%s imports %s, which stands above it", importer, imported)
			}
		}
	}
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	t.Parallel()
	links := goList("Deps")
	for folder, banned := range map[string]string{
		"scraper/":        "sqlite|go-github",
		"scraper/puzzle/": "sqlite|go-github|net/http",
		"fixtures/":       "miniwatch",
		"outbox/":         "scraper|boards",
		"issuer/":         "scraper|sqlite",
		"outbox/boards/":  "archive|goquery",
	} {
		linked := strings.Join(links[module+folder], "\n")
		Contains(t, linked, "fmt/")
		Equal(t, folder+" links", regexp.MustCompile(`.*(`+banned+`).*`).FindString(linked), "")
	}
}

func TestTheImageIsBuiltFromEveryPackageThatTheProgramNeeds(t *testing.T) {
	t.Parallel()
	allowed := strings.Fields(read(".dockerignore"))
	for _, linked := range goList("Deps")[module+"cmd/miniwatch/"] {
		folder, isOurs := strings.CutPrefix(linked, module)
		if !isOurs {
			continue
		}
		top, _, _ := strings.Cut(folder, "/")
		if !slices.Contains(allowed, "!"+cmp.Or(top, "*.go")) {
			t.Errorf(".dockerignore leaves out %s", linked)
		}
	}
}
