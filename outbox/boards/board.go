package boards

import (
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Board is a leaderboard.
type Board struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	PlayerCount int         `json:"playerCount"`
	RankingMode RankingMode `json:"rankingMode"`
	MyWeekly    Score       `json:"myWeekly"`
	Weekly      []Row       `json:"weekly,omitempty"`
	Lifetime    []Row       `json:"lifetime,omitempty"`
}

// Score is a rank and its figures. Times are the server's display text, such as "1:31".
type Score struct {
	Rank        int    `json:"rank"`
	OutOf       int    `json:"outOf,omitempty"`
	CleanSolves int    `json:"cleanSolves"`
	AvgClean    string `json:"avgClean"`
	BestClean   string `json:"bestClean"`
	TotalClean  string `json:"totalClean"`
}

// Row is one player's line on a board.
type Row struct {
	Score
	Player struct {
		DisplayName string `json:"displayName"`
		IsMe        bool   `json:"isMe"`
	} `json:"player"`
}

// RankingMode is which figure of the players' clean solves ranks a board. The lowest comes first.
type RankingMode string

// The ranking modes.
const (
	AverageTime RankingMode = "average_time"
	FastestTime RankingMode = "fastest_time"
	TotalTime   RankingMode = "total_time"
)

// ParseRankingMode reads a mode in any case, with or without its "_time". "" is [AverageTime].
func ParseRankingMode(s string) (RankingMode, error) {
	figure := strings.TrimSuffix(strings.ToLower(trim(s)), "time")
	switch strings.TrimRight(figure, "_- ") {
	case "", "average":
		return AverageTime, nil
	case "fastest", "best":
		return FastestTime, nil
	case "total":
		return TotalTime, nil
	}
	return "", fail.Usage("a board is ranked by average, fastest or total time, not %.30q", s)
}

// Label names the mode for a person, as "total time".
func (m RankingMode) Label() string { return strings.ReplaceAll(string(m), "_", " ") }

// Figure returns the time that gives score its rank, or "" for a mode that this package does not know.
func (m RankingMode) Figure(score Score) string {
	switch m {
	case AverageTime:
		return score.AvgClean
	case FastestTime:
		return score.BestClean
	case TotalTime:
		return score.TotalClean
	}
	return ""
}
