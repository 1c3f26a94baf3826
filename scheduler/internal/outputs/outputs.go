// Package outputs answers workers that ask for the outputs of a step's parents.
package outputs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go"

	"github.com/jetjob/jetjob/scheduler/internal/core"
	"github.com/jetjob/jetjob/scheduler/internal/engine"
	"github.com/jetjob/jetjob/scheduler/internal/history"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// maxAnswering is how many requests of one app are worked on at once. Others are told to come again.
	maxAnswering = 32
	patience     = 20 * time.Second
)

type server struct {
	engine  *engine.Engine
	history *history.Store
	open    *lru.Cache[int64, *source]

	mu        sync.Mutex
	answering map[string]int // by app
}

// Serve takes its share of the requests until ctx ends.
func Serve(ctx context.Context, conn *nats.Conn, e *engine.Engine, h *history.Store) error {
	open, err := lru.New[int64, *source](maxOpenRuns)
	if err != nil {
		return err
	}
	s := &server{engine: e, history: h, open: open, answering: map[string]int{}}
	sub, err := conn.QueueSubscribe(subjects.Outputs(subjects.Any, subjects.Any), "schedulers", func(msg *nats.Msg) { s.receive(ctx, msg) })
	if err != nil {
		return err
	}
	<-ctx.Done()
	_ = sub.Unsubscribe() // fails only on a closed connection
	return nil
}

// isInbox admits a client's inbox, and the subject by which NATS leads an answer back to another
// account. A worker that shares the scheduler's account could otherwise have it write to a stream.
func isInbox(reply string) bool {
	return strings.HasPrefix(reply, nats.InboxPrefix) || strings.HasPrefix(reply, "_R_.")
}

func (s *server) receive(ctx context.Context, msg *nats.Msg) {
	if !isInbox(msg.Reply) {
		return
	}
	var from core.Address
	if from.App, from.Worker = subjects.Sender(msg.Subject); !s.enter(from.App) {
		respond(msg, subjects.OutputPage{}, job.Refuse(job.ErrUnavailable, "the scheduler is busy with other requests of this app"))
		return
	}
	go func() {
		defer s.leave(from.App)
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		page, err := s.answer(ctx, from, msg.Data)
		respond(msg, page, err)
	}()
}

func (s *server) enter(app string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answering[app] == maxAnswering {
		return false
	}
	s.answering[app]++
	return true
}

func (s *server) leave(app string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.answering[app]--; s.answering[app] == 0 {
		delete(s.answering, app)
	}
}

func (s *server) answer(ctx context.Context, from core.Address, request []byte) (subjects.OutputPage, error) {
	var query subjects.OutputQuery
	if err := subjects.Decode(request, &query); err != nil || query.From < 0 {
		return subjects.OutputPage{}, job.Refuse(job.ErrInvalid, "the scheduler cannot read the request")
	}
	parents, err := engine.Parents.Do(ctx, s.engine, core.AskParents{From: from, Attempt: query.Attempt})
	if err != nil {
		return subjects.OutputPage{}, err
	}
	if !slices.ContainsFunc(parents, func(p job.Parent) bool { return p.Run == query.Parent }) {
		return subjects.OutputPage{}, job.Refuse(job.ErrNotFound, "run %d is not a parent of this one", query.Parent)
	}
	return s.page(ctx, query.Parent, query.From)
}

func respond(msg *nats.Msg, page subjects.OutputPage, err error) {
	if err != nil {
		page = subjects.OutputPage{Problem: err.Error(), Again: !errors.Is(err, job.ErrNotFound) && !errors.Is(err, job.ErrInvalid)}
	}
	page.Header = subjects.Current
	if data, err := subjects.Marshal(&page); err == nil {
		_ = msg.Respond(data) // the worker asks again
	}
}
