package subjects

import "strings"

// A shared worker is a machine that cannot speak this protocol, and for which stand-ins speak, one
// at a time. Its attempts outlive any stand-in, and stand-ins need no store and no word with each
// other, because the leader says whose turn it is:
//
//   - A stand-in bids with a Claim that has a Holder and the number 0. The leader answers with a
//     Signal that has the Turn, which is the bidder's if the worker is new or does not answer.
//   - The holder counts its claims on from Turn.First, which is also its first Accepted. So it
//     takes back nothing of earlier turns, and the claims of those turns are too low to be heard.
//   - The leader tells it the attempts of earlier turns. It follows them, and never starts them.
//   - While a shared worker does not answer, the leader names it to StandIns. It is gone only
//     after the long silence, not as soon as it has no subscriber.
//   - Any stand-in may report a result as StandIns, without knowing which worker ran the attempt.
//
// An attempt that a shared worker has lost is found again only by its result.
const (
	// SharedPrefix opens the id of a shared worker. Its stand-ins agree on the rest.
	SharedPrefix = "shared="
	// StandIns is the id under which all stand-ins of an app listen and report.
	// A Claim from it asks which shared workers do not answer.
	StandIns = "stand=ins"
	// TurnBits is how many low bits of a shared worker's claim number count within a turn.
	TurnBits = 30
)

// Uncounted is a result's LogChunks while the log may still grow.
const Uncounted = -1

// IsShared reports whether a worker's id is that of a shared worker.
func IsShared(worker string) bool { return strings.HasPrefix(worker, SharedPrefix) }

// Turn says which stand-in speaks for a shared worker.
type Turn struct {
	Holder string `json:"holder"` // empty if the leader has yet to hear from it
	First  int64  `json:"first"`
	// Inherited lists the running attempts of earlier turns, without parameters or actions.
	// Listed tells an empty list from none.
	Inherited []Work `json:"inherited,omitempty"`
	Listed    bool   `json:"listed,omitempty"`
}
