package boards_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func TestJoinCreatesOnePlayerAndReleasesResults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("cy", solve("one"))
		Equal(t, "states", w.flush(), "held:no_credentials")
		_, err := w.Join(t.Context(), "cy", w.server.Invite()+"x", "Cy")
		Fails(t, err, "invalid_or_expired_invite")
		Must(w.Join(t.Context(), "CY", w.server.Invite(), "Cy"))
		Equal(t, "players", w.server.Players(), 3)
		Equal(t, "states", w.flush(), "delivered")

		path := w.path("player-cy.credentials.json")
		Equal(t, "mode", Must(os.Stat(path)).Mode().Perm(), 0o600)
		newer := strings.Replace(string(Must(os.ReadFile(path))), `"authToken"`, `"novel":1,"authToken"`, 1)
		OK(t, os.WriteFile(path, []byte(newer), 0o600))
		OK(t, w.Login(t.Context(), "cy", "\uFEFFnew-token\r\n"))
		Contains(t, string(Must(os.ReadFile(path))), `"new-token"`, "recoverySecret", `"novel":1`)
	})
}

func TestCreateMakesABoardThatOthersCanJoin(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("cy", solve("one"), solve("two"))
		Equal(t, "states", w.flush(), "held:no_credentials held:no_credentials")
		created := Must(w.Create(t.Context(), "cy", boards.NewBoard{Name: " Teapot Club ", RankingMode: "Total"}, "Cy"))
		Equal(t, "name", created.Board.Name, "Teapot Club")
		Equal(t, "states", w.flush(), "delivered delivered")
		Equal(t, "members", Must(w.Join(t.Context(), "ann", created.InviteLink, "")).PlayerCount, 2)

		board := Must(w.Standings(t.Context(), "cy")).Boards[0]
		Equal(t, "mode", board.RankingMode.Label(), "total time")
		Equal(t, "the figure that ranks", board.RankingMode.Figure(board.MyWeekly), "3:02")
	})
}

func TestBadBoardCreatesNoPlayer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, board := range []boards.NewBoard{
			{Name: " "},
			{Name: strings.Repeat("x", 31)},
			{Name: "Club", RankingMode: "slowest"},
		} {
			Equal(t, "kind", miniwatch.KindOf(errorOf(w.Create(t.Context(), "cy", board, "Cy"))), miniwatch.Usage)
		}
		_, err := w.Create(t.Context(), "cy", boards.NewBoard{Name: strings.Repeat("🧩", 30)}, "")
		Equal(t, "no display name", errors.Is(err, boards.ErrNoDisplayName), true)
		Equal(t, "requests", w.requests(), 0)
	})
}

func TestRestoreHappensOnlyWhenAsked(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		Must(w.Join(t.Context(), "cy", w.server.Invite(), "Cy"))
		w.server.ReplaceToken("Cy")
		w.submit("cy", solve("one"))
		Equal(t, "states", w.flush(), "held:unauthorized")

		w.server.Break(fixtures.BoardsError(401, "restore_failed"))
		Fails(t, w.Restore(t.Context(), "cy"), "restore_failed")
		w.server.Mend()
		w.server.TakeRequests()
		time.Sleep(2 * time.Hour)
		Equal(t, "states after a failed restore", w.flush(), "held:unauthorized")
		Equal(t, "one probe and no restore", w.requests(), 1)

		OK(t, w.Restore(t.Context(), "cy"))
		Equal(t, "states", w.flush(), "delivered")
		OK(t, w.Restore(t.Context(), "cy")) // the secret is kept
	})
}

func TestTokenGoesOnlyToItsServer(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		Must(w.Standings(t.Context(), "ann"))
		other := fixtures.NewBoards(time.Now)
		w.config.URL = "http://other.test"
		w.config.Transport = fixtures.Network{"other.test": other}
		w.restart()
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "held:no_credentials")
		Equal(t, "requests", len(other.TakeRequests()), 0)

		_, err := w.StoredStandings(t.Context(), "ann")
		Equal(t, "nor do its standings show", errors.Is(err, boards.ErrNoStandings), true)
	})
}
