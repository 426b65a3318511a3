// Package canary checks that a service still works, and says who is hurt when it does not.
//
// # Checks
//
// A check is a list of named stages. [RunSteps] runs them and gives a [Verdict]:
// pass, degraded or fail. Two checks are built in. [Crosshare] reads the daily
// mini through the code that downloads use, and holds the responses against what
// an app needs of them; [Check] is the same with no app. [Boards] reads the
// maintenance heartbeat of Challenge Boards.
//
// # Monitoring
//
// A [Monitor] runs any check on a [Schedule], catches up after downtime and
// checks again after a failure. A [History] keeps its runs, with the responses
// of those that matter. Package issuer takes the runs to a GitHub issue: the
// example of [Monitor] joins the two.
package canary
