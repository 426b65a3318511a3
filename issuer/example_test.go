package issuer_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/issuer"
)

func Example() {
	server := httptest.NewServer(fixtures.NewGitHub(time.Now))
	defer server.Close()
	reporter, err := issuer.New(issuer.Config{
		BaseURL: server.URL, Repo: fixtures.GitHubRepo, Token: fixtures.GitHubToken,
		Topic: "backup", Title: "Nightly backup failing", WriteGap: time.Millisecond,
	})
	if err != nil {
		log.Fatal(err)
	}
	for night, failing := range []bool{true, true, false} {
		result, err := reporter.File(context.Background(), issuer.Report{
			ID: fmt.Sprint(night), At: time.Now(), Failing: failing, Summary: "disk check",
		})
		fmt.Println(result.Number, result.Action, err)
	}
	// Output:
	// 1 opened <nil>
	// 1 commented <nil>
	// 1 closed <nil>
}
