package xxljob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// accepted is the one answer that every executor takes. Java takes an object as payload for a failure.
const accepted = `{"code":200,"msg":null,"content":null,"data":null}`

// endpoint serves a request whose token is that of some apps.
type endpoint func(ctx context.Context, apps []*app, body []byte) error

func (b *Bridge) routes() http.Handler {
	mux := http.NewServeMux()
	for _, base := range []string{"", "/xxl-job-admin"} {
		mux.Handle("POST "+base+"/api/registry", b.guard(b.registry((*app).register)))
		mux.Handle("POST "+base+"/api/registryRemove", b.guard(b.registry(func(a *app, address string) error {
			a.remove(address)
			return nil
		})))
		mux.Handle("POST "+base+"/api/callback", b.guard(b.callback))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	// An admin address that ends in a slash gives "//api", which the mux would answer with a redirect.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.Path = path.Clean(r.URL.Path)
		mux.ServeHTTP(w, r)
	})
}

// errUnstored gets no answer at all: Python takes a refusal as cause to report a success as a failure.
var errUnstored = errors.New("not stored")

func (b *Bridge) guard(serve endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := errors.New("the access token is wrong, or this bridge does not serve the app")
		if apps := b.appsOf(r); len(apps) > 0 {
			var body []byte
			if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, job.MaxRequestBytes)); err == nil {
				err = serve(r.Context(), apps, body)
			}
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case err == nil:
			_, _ = io.WriteString(w, accepted)
		case errors.Is(err, errUnstored):
			panic(http.ErrAbortHandler)
		default:
			b.complaints.Warn("refused a request", zap.String("path", r.URL.Path), zap.String("from", r.RemoteAddr), zap.Error(err))
			refusal := reply{Code: codeFailure}
			refusal.Msg, _ = json.Marshal(err.Error())
			_ = json.NewEncoder(w).Encode(refusal)
		}
	})
}

// appsOf is the apps that a request may speak for. Only from 3.5 does it name one.
func (b *Bridge) appsOf(r *http.Request) (apps []*app) {
	token, name := digestOf(r.Header.Get(tokenHeader)), r.Header.Get(appHeader)
	for _, a := range b.apps {
		if a.token.equal(token) && (name == "" || name == a.Name) {
			apps = append(apps, a)
		}
	}
	return apps
}

func (b *Bridge) registry(apply func(a *app, address string) error) endpoint {
	return func(_ context.Context, apps []*app, body []byte) error {
		var r registration
		if subjects.Unmarshal(body, &r) != nil || r.Group != "EXECUTOR" {
			return errors.New("the body is not the registration of an executor")
		}
		address, err := parseAddress(r.Address)
		if err != nil {
			return err
		}
		// An address serves one app, so any other that has it remembers an executor that is no more.
		for _, other := range apps {
			if other.Name != r.App {
				other.remove(address)
			}
		}
		at := slices.IndexFunc(apps, func(a *app) bool { return a.Name == r.App })
		if at < 0 {
			return fmt.Errorf("this bridge serves no app %.80q with that access token", r.App)
		}
		return apply(apps[at], strings.Clone(address))
	}
}

// logWait is how long a callback waits for its run's log to be copied. Java gives up after 3 s.
const logWait = time.Second

// callback returns once every result is stored. One that belongs to an attempt of this bridge goes
// the usual way, after its log. Any other, or one that takes too long, is relayed to the scheduler.
func (b *Bridge) callback(ctx context.Context, apps []*app, body []byte) error {
	list, err := parseCallbacks(body)
	if err != nil {
		return fmt.Errorf("the body is not a list of results: %w", err)
	}
	outcomes, attempts := make([]worker.Outcome, len(list)), make([]*attempt, len(list))
	for i := range list {
		outcomes[i] = list[i].outcome()
		if a := b.attempt(list[i].LogID); a != nil && slices.Contains(apps, a.executor.app) {
			attempts[i], outcomes[i] = a, a.report(outcomes[i])
		}
	}

	patience, cancel := context.WithTimeout(ctx, logWait)
	defer cancel()
	var relayed []chan struct{}
	for i, a := range attempts {
		owners := apps // a callback names no app, and the scheduler believes it only from the right one
		if a != nil {
			if awaitClosed(patience, a.stored) {
				continue
			}
			owners = []*app{a.executor.app}
		}
		for _, owner := range owners {
			stored := make(chan struct{})
			if !owner.standIn.Relay(outcomes[i], func() { close(stored) }) {
				return errUnstored
			}
			relayed = append(relayed, stored)
		}
	}
	for _, stored := range relayed {
		if !awaitClosed(ctx, stored) {
			return errUnstored
		}
	}
	return nil
}

func awaitClosed(ctx context.Context, c <-chan struct{}) bool {
	select {
	case <-c:
	case <-ctx.Done():
	}
	select {
	case <-c:
		return true
	default:
		return false
	}
}
