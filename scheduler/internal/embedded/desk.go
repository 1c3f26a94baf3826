package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	observerConsumerPrefix = "observer-"
	// maxConsumers on a stream is where observers get no more, far below the server's own limit.
	maxConsumers    = 64
	maxConsumerIdle = 10 * time.Minute
	deskTimeout     = 5 * time.Second
)

var errReadOnly = errors.New("the observer's credential is read-only, and does not cover tokens")

// desk serves the JetStream requests of observers that no permission could make safe. Viewing a
// stream takes a consumer, and whoever may create one may also have it deliver into the journal, or
// replace the leader's. So the desk makes a harmless, temporary one in its place, under a name of its own kind,
// and lets observers touch no other.
type desk struct {
	observers *nats.Conn // in the observers' account
	js        jetstream.JetStream
}

func (s *Server) openDesk() (_ *desk, err error) {
	inside, err := s.Connect(nats.Name("jetjob-desk"))
	if err != nil {
		return nil, err
	}
	d := &desk{}
	defer func() {
		if err != nil {
			inside.Close()
			d.observers.Close()
		}
	}()
	if d.js, err = jetstream.New(inside); err != nil {
		return nil, err
	}
	if d.observers, err = s.connect("jetjob-desk", s.door.deskToken); err != nil {
		return nil, err
	}
	if _, err = d.observers.Subscribe("$JS.API.>", d.serve); err != nil {
		return nil, err
	}
	return d, d.observers.Flush()
}

func (d *desk) close() {
	d.observers.Close()
	d.js.Conn().Close()
}

func (d *desk) serve(request *nats.Msg) {
	imported := slices.ContainsFunc(observerReads(), func(read string) bool { return server.SubjectMatchesFilter(request.Subject, read) })
	if imported || !isObserverInbox(request.Reply) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), deskTimeout)
	defer cancel()
	if err := d.forward(ctx, request); err != nil {
		refusal, _ := json.Marshal(server.ApiResponse{Error: &server.ApiError{Code: http.StatusForbidden, Description: err.Error()}})
		_ = request.Respond(refusal)
	}
}

func (d *desk) forward(ctx context.Context, request *nats.Msg) error {
	if stream, rest, ok := about(request, "DIRECT.GET"); ok {
		return d.relay(request, strings.TrimSuffix("$JS.API.DIRECT.GET."+stream+"."+rest, "."))
	}
	if stream, name, ok := about(request, "CONSUMER.MSG.NEXT"); ok {
		return d.relay(request, "$JS.API.CONSUMER.MSG.NEXT."+stream+"."+ownConsumer(name))
	}
	if stream, name, ok := about(request, "CONSUMER.DELETE"); ok {
		return d.ask(ctx, request, "$JS.API.CONSUMER.DELETE."+stream+"."+ownConsumer(name), nil)
	}
	if stream, _, ok := about(request, "CONSUMER.CREATE"); ok {
		return d.createConsumer(ctx, request, stream)
	}
	return errReadOnly
}

// about reports whether a request is for an operation on a stream that observers may read.
func about(request *nats.Msg, operation string) (stream, rest string, ok bool) {
	target, ok := strings.CutPrefix(request.Subject, "$JS.API."+operation+".")
	stream, rest, _ = strings.Cut(target, ".")
	return stream, rest, ok && slices.Contains(observable, stream)
}

func (d *desk) createConsumer(ctx context.Context, request *nats.Msg, stream string) error {
	var asked server.CreateConsumerRequest
	if err := json.Unmarshal(request.Data, &asked); err != nil {
		return err
	}
	config := asked.Config
	if config.DeliverSubject != "" && !isObserverInbox(config.DeliverSubject) {
		return errReadOnly
	}
	switch found, err := d.js.Stream(ctx, stream); {
	case err != nil:
		return err
	case found.CachedInfo().State.Consumers >= maxConsumers:
		return fmt.Errorf("stream %s has %d consumers: close some viewers", stream, maxConsumers)
	}
	name := ownConsumer(cmp.Or(config.Name, config.Durable, rand.Text()))
	body, err := json.Marshal(server.CreateConsumerRequest{Stream: stream, Action: server.ActionCreate, Config: server.ConsumerConfig{
		Name:              name,
		AckPolicy:         server.AckNone,
		MemoryStorage:     true,
		Replicas:          1,
		InactiveThreshold: min(config.InactiveThreshold, maxConsumerIdle),

		DeliverSubject: config.DeliverSubject,
		DeliverPolicy:  config.DeliverPolicy,
		OptStartSeq:    config.OptStartSeq,
		OptStartTime:   config.OptStartTime,
		FilterSubject:  config.FilterSubject,
		FilterSubjects: config.FilterSubjects,
		HeadersOnly:    config.HeadersOnly,
		Heartbeat:      config.Heartbeat,
	}})
	if err != nil {
		return err
	}
	// The name is left out of the subject, where it would have to be checked.
	return d.ask(ctx, request, "$JS.API.CONSUMER.CREATE."+stream, body)
}

// relay has the server answer the observer itself, as often as it likes.
func (d *desk) relay(request *nats.Msg, subject string) error {
	return d.js.Conn().PublishRequest(subject, request.Reply, request.Data)
}

// ask passes on the one answer, which comes from the system account and so could not reach the observer by itself.
func (d *desk) ask(ctx context.Context, request *nats.Msg, subject string, body []byte) error {
	answer, err := d.js.Conn().RequestWithContext(ctx, subject, body)
	if err != nil {
		return err
	}
	return request.Respond(answer.Data)
}

func ownConsumer(name string) string {
	return observerConsumerPrefix + strings.TrimPrefix(name, observerConsumerPrefix)
}

func isObserverInbox(subject string) bool {
	return strings.HasPrefix(subject, observerInbox+".") && server.IsValidPublishSubject(subject)
}
