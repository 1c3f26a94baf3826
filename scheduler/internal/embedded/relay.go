package embedded

import (
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
)

const (
	// relayBytes is how much of one app may wait for the relay. More is dropped, and its workers send it again.
	relayBytes = 32 << 20
	// maxUnanswered bounds what is remembered of messages that went astray.
	maxUnanswered = 1 << 16

	kvOperationHeader = "KV-Operation"
	tryAgain          = `{"error":{"code":503,"description":"it is electing a leader"}}`
)

// relay passes on what the workers of this member send, without their headers. NATS obeys headers
// from anyone, and a wrong Nats-Expected-Last-Msg-Id stops a replicated stream for good.
//
// Each app has a queue and a goroutine of its own, which never waits for a stream. The stream's
// own answer goes back to the worker.
type relay struct {
	conn    *nats.Conn
	prefix  string // of the subjects that only this member hears
	answers string // followed by the subject on which a worker awaits the answer

	mu         sync.Mutex
	unanswered map[string]struct{}
}

func (s *Server) openRelay(log *zap.Logger) (*relay, error) {
	conn, err := s.Connect(nats.Name("jetjob-relay"), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		log.Warn("dropped messages of workers, who will send them again", zap.Error(err))
	}))
	if err != nil {
		return nil, err
	}
	r := &relay{conn: conn, prefix: "jetjob-relay." + s.nats.ID() + ".", answers: conn.NewInbox() + ".", unanswered: map[string]struct{}{}}
	_, answersErr := conn.Subscribe(r.answers+">", r.answer)
	// What a stream's old leader had not stored is never answered, and workers would wait seconds for it.
	_, electionsErr := conn.Subscribe(server.JSAdvisoryStreamLeaderElectedPre+".*", func(*nats.Msg) { r.giveUp() })
	return r, errors.Join(answersErr, electionsErr)
}

// open starts an app's queue, which takes its workers' subjects behind the prefix that it returns.
func (r *relay) open(app string) (prefix string, err error) {
	prefix = r.prefix + app + "."
	queue, err := r.conn.Subscribe(prefix+">", func(msg *nats.Msg) { r.pass(strings.TrimPrefix(msg.Subject, prefix), msg) })
	if err != nil {
		return "", err
	}
	return prefix, errors.Join(queue.SetPendingLimits(nats.DefaultSubPendingMsgsLimit, relayBytes), r.conn.Flush())
}

func (r *relay) pass(subject string, msg *nats.Msg) {
	clean := &nats.Msg{Subject: subject, Data: msg.Data}
	if strings.HasPrefix(subject, "$KV.") && msg.Header.Get(kvOperationHeader) == "DEL" {
		clean.Header = nats.Header{kvOperationHeader: {"DEL"}}
	}
	if msg.Reply != "" {
		clean.Reply = r.answers + msg.Reply
		r.mu.Lock()
		r.unanswered[msg.Reply] = struct{}{}
		crowded := len(r.unanswered) > maxUnanswered
		r.mu.Unlock()
		if crowded {
			r.giveUp()
		}
	}
	_ = r.conn.PublishMsg(clean) // as if lost on the way, which a worker must expect
}

func (r *relay) answer(msg *nats.Msg) {
	reply := strings.TrimPrefix(msg.Subject, r.answers)
	r.mu.Lock()
	delete(r.unanswered, reply)
	r.mu.Unlock()
	if len(msg.Data) == 0 { // no responders
		msg.Data = []byte(tryAgain)
	}
	_ = r.conn.Publish(reply, msg.Data)
}

// giveUp has the workers send again whatever has had no answer.
func (r *relay) giveUp() {
	r.mu.Lock()
	replies := maps.Keys(r.unanswered)
	r.unanswered = map[string]struct{}{}
	r.mu.Unlock()
	for reply := range replies {
		_ = r.conn.Publish(reply, []byte(tryAgain))
	}
}
