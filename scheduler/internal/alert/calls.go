package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/alert/ledger"
	"github.com/jetjob/jetjob/scheduler/internal/alert/notify"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// The calls. Each but the last is the ledger.Ledger method of the same name.
var (
	Incidents  = onLedger("incidents", reads, (*ledger.Ledger).Incidents)
	Incident   = onLedger("incident", reads, (*ledger.Ledger).Incident)
	Silences   = onLedger("silences", reads, (*ledger.Ledger).Silences)
	Channels   = onLedger("channels", reads, (*ledger.Ledger).Channels)
	Deliveries = onLedger("deliveries", reads, (*ledger.Ledger).Deliveries)

	Acknowledge   = onLedger("acknowledge", writes, (*ledger.Ledger).Acknowledge)
	AddSilence    = onLedger("add_silence", writes, (*ledger.Ledger).AddSilence)
	EndSilence    = onLedger("end_silence", writes, (*ledger.Ledger).EndSilence)
	SetChannel    = onLedger("set_channel", writes, (*ledger.Ledger).SetChannel)
	DeleteChannel = onLedger("delete_channel", writes, (*ledger.Ledger).DeleteChannel)

	// TestChannel sends a test message from the leader, as an alert would be sent.
	TestChannel = define("test_channel", writes, testChannel)
)

const reads, writes = false, true

// Client reaches the alerts of whichever node leads.
type Client struct {
	Conn   *nats.Conn
	Engine *engine.Engine
}

// Call is something that the leader's alerts do on request.
type Call[Request, Response any] struct {
	name   string
	writes bool
}

type answer struct {
	Response json.RawMessage `json:"response,omitempty"`
	Problem  *api.Problem    `json:"problem,omitempty"`
}

var handlers = map[string]func(ctx context.Context, s *session, request []byte) (response []byte, err error){}

func define[Request, Response any](name string, writes bool, serve func(context.Context, *session, Request) (Response, error)) Call[Request, Response] {
	handlers[name] = func(ctx context.Context, s *session, data []byte) ([]byte, error) {
		var request Request
		if subjects.Unmarshal(data, &request) != nil {
			return nil, errors.New("the leader cannot read the request")
		}
		response, err := serve(ctx, s, request)
		if err != nil {
			return nil, err
		}
		return subjects.Marshal(response)
	}
	return Call[Request, Response]{name, writes}
}

func onLedger[Request, Response any](name string, writes bool, method func(*ledger.Ledger, time.Time, Request) (Response, error)) Call[Request, Response] {
	return define(name, writes, func(ctx context.Context, s *session, request Request) (response Response, err error) {
		err = s.onLoop(ctx, writes, func(now time.Time) (err error) {
			response, err = method(s.ledger, now, request)
			return err
		})
		return response, err
	})
}

func testChannel(ctx context.Context, s *session, name string) (api.Channel, error) {
	var channel api.ChannelSpec
	if err := s.onLoop(ctx, reads, func(time.Time) (err error) {
		channel, err = s.ledger.Channel(name)
		return err
	}); err != nil {
		return api.Channel{}, err
	}
	if err := s.sender.Test(ctx, channel); err != nil {
		return api.Channel{}, job.Refuse(job.ErrConflict, "the test of channel %s failed: %v", name, err)
	}
	return channel.Shown(), nil
}

var errInDoubt = job.Refuse(job.ErrUnavailable, "the leader or its store went away during the request, which may or may not have taken effect: check, and repeat it")

// onLoop returns once f has run and, if it writes, its changes are stored.
func (s *session) onLoop(ctx context.Context, writes bool, f func(now time.Time) error) (refusal error) {
	done := make(chan error, 1)
	select {
	case s.tasks <- task{done: done, run: func(now time.Time) bool {
		refusal = f(now)
		return writes && refusal == nil
	}}:
	case <-ctx.Done():
		return errInDoubt
	}
	if <-done != nil {
		return errInDoubt
	}
	return refusal
}

func (s *session) answerCalls(ctx context.Context) (*nats.Subscription, error) {
	return s.config.JS.Conn().Subscribe(subjects.AlertCalls(s.config.Node, subjects.Any), func(msg *nats.Msg) {
		go func() {
			var a answer
			_, name := subjects.Sender(msg.Subject)
			err := fmt.Errorf("leader %s is of an older release, which cannot %s", s.config.Node, name)
			if handle := handlers[name]; handle != nil {
				a.Response, err = handle(ctx, s, msg.Data)
			}
			if err != nil {
				a.Problem = api.ProblemOf(err)
			}
			if data, err := subjects.Marshal(a); err == nil {
				_ = msg.Respond(data) // the caller gives up in time
			}
		}()
	})
}

const (
	// callTimeout outlasts an election, or a test of a channel that hangs.
	callTimeout = notify.Timeout + 10*time.Second
	// readTimeout is how soon a read is repeated, in case its leader has died.
	readTimeout = 3 * time.Second
	askAgain    = 100 * time.Millisecond
)

// Do makes the call on the leader, and waits for there to be one.
func (c Call[Request, Response]) Do(ctx context.Context, client *Client, request Request) (response Response, err error) {
	data, err := subjects.Marshal(request)
	if err != nil {
		return response, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, job.Refuse(job.ErrUnavailable, "nothing was done, because no scheduler is serving alerts: try again shortly"))
	defer cancel()
	for {
		reply, err := c.ask(ctx, client, data)
		if err == nil {
			var a answer
			if err := subjects.Unmarshal(reply.Data, &a); err != nil {
				return response, err
			} else if a.Problem != nil {
				return response, a.Problem.Err()
			}
			return response, subjects.Unmarshal(a.Response, &response)
		}
		if c.writes && !errors.Is(err, nats.ErrNoResponders) {
			return response, errInDoubt
		}
		select {
		case <-ctx.Done():
			return response, context.Cause(ctx)
		case <-time.After(askAgain):
		}
	}
}

func (c Call[Request, Response]) ask(ctx context.Context, client *Client, data []byte) (*nats.Msg, error) {
	leader := client.Engine.Health().Leader
	if leader == "" {
		return nil, nats.ErrNoResponders
	}
	if !c.writes {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, readTimeout)
		defer cancel()
	}
	return client.Conn.RequestWithContext(ctx, subjects.AlertCalls(leader, c.name), data)
}
