package miniwatch

import "errors"

// Kind is a class of failure. The errors of this module wrap their Kind, so
// [errors.Is] tests for one and [errors.As] or [KindOf] finds it:
//
//	if errors.Is(err, miniwatch.Unreachable) { ... }
type Kind string

// Failures of a service.
const (
	// Unreachable is a network failure, a timeout, a 429 or a 5xx.
	Unreachable Kind = "unreachable"
	// Refused is a service that answered and said no, as with a 403.
	Refused Kind = "refused"
	// NotFound is something that does not exist, or is not stored.
	NotFound Kind = "not_found"
	// Withheld is a puzzle that Crosshare withholds, as it is part of a pack.
	Withheld Kind = "withheld"
	// Markup is an answer that was fetched but not understood.
	Markup Kind = "markup"
	// Corrupt is a damaged puzzle file or backup.
	Corrupt Kind = "corrupt"
	// Stale is a service that answers well but has stopped doing its work.
	Stale Kind = "stale"
	// AppBroken is an answer that we understand and the watched app does not.
	AppBroken Kind = "app"
)

// Failures of a call.
const (
	// Usage is a wrong argument or setting.
	Usage Kind = "usage"
	// Invalid is input that cannot be read.
	Invalid Kind = "invalid"
	// Ineligible is a result that breaks a rule of Challenge Boards.
	Ineligible Kind = "ineligible"
	// Unsupported is a puzzle that a file format, or miniwatch, cannot hold.
	Unsupported Kind = "unsupported"
	// Exists is a file that would be overwritten.
	Exists Kind = "exists"
	// NoCredentials is a player who has no token.
	NoCredentials Kind = "no_credentials"
	// TooSoon is a call that came faster than miniwatch lets itself ask a service.
	TooSoon Kind = "too_soon"
	// OtherSite is a data directory that another Crosshare address filled.
	OtherSite Kind = "other_site"
)

// Failures of miniwatch itself.
const (
	// Storage is the kind of each [StorageError].
	Storage Kind = "storage"
	// Internal is a check that could not be made, which says nothing of the service.
	Internal Kind = "internal"
	// Incomplete is work of which only a part was done.
	Incomplete Kind = "incomplete"
	// Undelivered is a report that GitHub does not have yet.
	Undelivered Kind = "undelivered"
	// Failed is any failure that has no other kind.
	Failed Kind = "failed"
)

// Warnings that only a status gives.
const (
	Overdue          Kind = "overdue"
	NoRepo           Kind = "no_repo"
	TokenExpiring    Kind = "token_expiring"
	AlertUndelivered Kind = "alert_undelivered"
	SenderStuck      Kind = "sender_stuck"
	ResendOwed       Kind = "resend_owed"
	IDChanged        Kind = "id_changed"
)

// Failures that only the daemon's HTTP API gives.
const (
	NoToken      Kind = "no_token"
	Forbidden    Kind = "forbidden"
	WrongMethod  Kind = "method"
	TooLarge     Kind = "too_large"
	ClientTooOld Kind = "client_too_old"
)

// Error returns the kind's name.
func (k Kind) Error() string { return string(k) }

// KindOf returns the outermost kind that err wraps. It returns [Failed] for an
// error that has none, and "" for nil.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	if kind, ok := errors.AsType[Kind](err); ok {
		return kind
	}
	return Failed
}

// Problem is a failure as JSON shows it.
type Problem struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// ProblemOf describes err. It returns nil for nil.
func ProblemOf(err error) *Problem {
	if err == nil {
		return nil
	}
	return &Problem{Kind: KindOf(err), Message: err.Error()}
}
