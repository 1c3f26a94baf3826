package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
)

// answer is what the leader sends back to a standby.
type answer struct {
	subjects.Header
	Position uint64          `json:"position,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
	Problem  *api.Problem    `json:"problem,omitempty"`
	NotTaken bool            `json:"not_taken,omitempty"`
	InDoubt  bool            `json:"in_doubt,omitempty"`
}

// remote passes a request to the leader. It gives up when another node leads, or none does.
func (op Operation[Request, Response]) remote(ctx context.Context, e *Engine, leader string, request Request) (response Response, err error) {
	data, err := subjects.Marshal(request)
	if err != nil {
		return response, err
	}
	ctx, cancel := e.whileLeading(ctx, leader)
	defer cancel()
	if data, err = e.ask(ctx, op.subject(leader, op.name), data); err != nil {
		return response, err
	}
	var a answer
	switch err := subjects.Decode(data, &a); {
	case err != nil:
		return response, fmt.Errorf("reading the answer of leader %s: %w", leader, err)
	case a.NotTaken:
		return response, errNotTaken
	case a.InDoubt:
		return response, ErrInDoubt
	}
	e.status.heard(subjects.Notice{Node: leader, Position: a.Position})
	if err := e.status.await(ctx, func() bool { return e.status.position >= a.Position }); err != nil && op.access == reads {
		return response, err // a write has its answer, whatever becomes of this node
	}
	if a.Problem != nil {
		return response, a.Problem.Err()
	}
	return response, subjects.Unmarshal(a.Response, &response)
}

// forwardTimeout bounds a request whose answer went astray.
const forwardTimeout = 30 * time.Second

func (e *Engine) whileLeading(ctx context.Context, leader string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeoutCause(ctx, forwardTimeout, ErrInDoubt)
	watched, replaced := context.WithCancelCause(ctx)
	go func() {
		for pause(watched, retryAfter) {
			if !e.stillLeads(watched, leader) {
				pause(watched, retryAfter) // its answer may be on the way
				replaced(ErrInDoubt)
			}
		}
	}()
	return watched, func() { replaced(nil); cancel() }
}

// stillLeads asks the lease about a leader that has fallen silent, as it does over a large request.
func (e *Engine) stillLeads(ctx context.Context, leader string) bool {
	if heard := e.Health().Leader; heard != "" || e.lease == nil {
		return heard == leader
	}
	ctx, cancel := context.WithTimeout(ctx, staleAfter)
	defer cancel()
	holder, err := e.lease.Holder(ctx)
	return err == nil && holder == leader
}

func (op Operation[Request, Response]) answer(ctx context.Context, t *term, data []byte) answer {
	a := answer{Header: subjects.Current}
	var request Request
	var response Response
	err := subjects.Unmarshal(data, &request)
	if err == nil {
		response, a.Position, err = op.local(context.WithoutCancel(ctx), t, request)
	}
	if err == nil {
		a.Response, err = subjects.Marshal(response)
	}
	if a.NotTaken, a.InDoubt = errors.Is(err, errNotTaken), errors.Is(err, ErrInDoubt); err != nil {
		a.Problem = api.ProblemOf(err)
	}
	return a
}

// answerOn serves the standbys.
func (t *term) answerOn(ctx context.Context, subject callSubject) (*nats.Subscription, error) {
	partial := map[string]*parts{} // by reply subject
	sub, err := t.conn.Subscribe(subject(t.config.Node, subjects.Any), func(msg *nats.Msg) {
		_, name := subjects.Sender(msg.Subject)
		call := partial[msg.Reply]
		if call == nil {
			call = &parts{begun: time.Now()}
		}
		delete(partial, msg.Reply)
		switch whole, err := call.add(msg); {
		case err != nil || msg.Reply == "":
			t.discard(msg.Subject, errBrokenCall)
		case !whole:
			for reply, old := range partial {
				if time.Since(old.begun) > forwardTimeout {
					delete(partial, reply)
				}
			}
			partial[msg.Reply] = call
		case forwarded[name] == nil:
			t.reply(msg.Reply, answer{Header: subjects.Current, Problem: api.ProblemOf(fmt.Errorf("leader %s is of an older release, which cannot %s", t.config.Node, name))})
		default:
			go func() { t.reply(msg.Reply, forwarded[name](ctx, t, call.data)) }()
		}
	})
	if err == nil {
		err = sub.SetPendingLimits(-1, 256<<20)
	}
	return sub, err
}

func (e *Engine) reply(subject string, a answer) {
	if data, err := subjects.Marshal(a); err == nil {
		_ = e.sendParts(subject, "", data) // the standby gives up in time
	}
}

func (e *Engine) ask(ctx context.Context, subject string, request []byte) ([]byte, error) {
	inbox := e.conn.NewInbox()
	sub, err := e.conn.SubscribeSync(inbox)
	if err != nil {
		return nil, errNotTaken
	}
	defer unsubscribe(sub)
	if !e.conn.IsConnected() || sub.SetPendingLimits(-1, -1) != nil {
		return nil, errNotTaken
	}
	if e.sendParts(subject, inbox, request) != nil {
		return nil, ErrInDoubt
	}
	for reply := new(parts); ; {
		msg, err := sub.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrNoResponders) {
			return nil, errNotTaken
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		whole := false
		if err == nil {
			whole, err = reply.add(msg)
		}
		if err != nil {
			return nil, ErrInDoubt
		}
		if whole {
			return reply.data, nil
		}
	}
}

// partHeader numbers the messages of a call or an answer, which may be larger than NATS allows one to be.
const partHeader = "Jetjob-Part"

var errBrokenCall = errors.New("not the next part of a call")

func (e *Engine) sendParts(subject, reply string, data []byte) error {
	chunks := slices.Collect(slices.Chunk(data, subjects.MaxMessageBytes))
	for i, chunk := range chunks {
		header := nats.Header{partHeader: {strconv.Itoa(i+1) + "/" + strconv.Itoa(len(chunks))}}
		if err := e.conn.PublishMsg(&nats.Msg{Subject: subject, Reply: reply, Header: header, Data: chunk}); err != nil {
			return err
		}
	}
	return nil
}

type parts struct {
	begun time.Time
	data  []byte
	count int
}

func (p *parts) add(msg *nats.Msg) (whole bool, err error) {
	var number, total int
	if _, err := fmt.Sscanf(msg.Header.Get(partHeader), "%d/%d", &number, &total); err != nil || number != p.count+1 {
		return false, errBrokenCall
	}
	p.data, p.count = append(p.data, msg.Data...), number
	return number == total, nil
}
