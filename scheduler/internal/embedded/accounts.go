package embedded

import (
	"errors"
	"sync"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	schedulerAccount = "JETJOB" // also the name of its folder on disk
	// The other accounts end in the server's name, so that in a cluster only the scheduler's is shared.
	observerAccount  = "OBSERVER"
	appAccountPrefix = "APP_"
)

// accounts keeps clients apart. The streams are in the scheduler's account, and every other imports
// the few subjects that it needs. Permissions in one shared account would not do: they do not cover
// reply subjects, so a client could have the server's answers stored in any stream.
type accounts struct {
	server              *server.Server
	scheduler, observer *server.Account

	mu    sync.Mutex
	apps  map[string]*server.Account // nil until workers are admitted
	relay *relay                     // nil on a single server
}

// fromWorkers is what the workers of an app may send.
func fromWorkers(app string) []string {
	const every = subjects.Any
	return []string{subjects.Claims(app, every), subjects.Results(app, every), subjects.Logs(app, every), subjects.Heartbeats(app, every), subjects.Outputs(app, every)}
}

// toWorkers is what the workers of an app may receive, besides answers.
func toWorkers(app string) []string {
	return []string{subjects.Deliveries(app, subjects.Any), subjects.Signals(app, subjects.Any)}
}

func workerPermissions(app string) *server.Permissions {
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: fromWorkers(app)},
		Subscribe: &server.SubjectPermission{Allow: append(toWorkers(app), "_INBOX.>")},
	}
}

func newAccounts(srv *server.Server) (*accounts, error) {
	scheduler, err := srv.LookupAccount(schedulerAccount)
	if err != nil {
		return nil, err
	}
	// Registered after the start, it lacks the server's own answer to JetStream requests, that it has no JetStream.
	observer, err := srv.RegisterAccount(observerAccount + "@" + srv.Name())
	if err != nil {
		return nil, err
	}
	a := &accounts{server: srv, scheduler: scheduler, observer: observer}
	return a, errors.Join(
		shareServices(scheduler, observer, "", observerReads()...),
		shareStreams(scheduler, observer, observedSubjects, observerInbox+".>"),
	)
}

func (a *accounts) admitWorkers(through *relay) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.apps, a.relay = make(map[string]*server.Account), through
}

// ofApp makes an app's account when its first worker connects.
func (a *accounts) ofApp(app string) (*server.Account, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if account, ok := a.apps[app]; ok {
		return account, nil
	}
	if a.apps == nil {
		return nil, errors.New("NATS is still starting")
	}
	if err := job.ValidateName(app); err != nil {
		return nil, err
	}
	account, err := a.server.RegisterAccount(appAccountPrefix + app + "@" + a.server.Name())
	if err != nil {
		return nil, err
	}
	if err := errors.Join(a.hear(account, app), shareStreams(a.scheduler, account, toWorkers(app)...)); err != nil {
		return nil, err
	}
	a.apps[app] = account
	return account, nil
}

// hear lets what an app's workers send reach the scheduler and observers.
func (a *accounts) hear(account *server.Account, app string) error {
	if a.relay == nil {
		defer a.reconnectWatchers()
		// What the scheduler's account has imported, it cannot pass on.
		return errors.Join(shareServices(a.scheduler, account, "", fromWorkers(app)...), shareStreams(account, a.observer, observedSubjects))
	}
	prefix, err := a.relay.open(app)
	if err != nil {
		return err
	}
	return shareServices(a.scheduler, account, prefix, fromWorkers(app)...)
}

// reconnectWatchers makes observers subscribe again, because a subscription covers only the imports that it found.
func (a *accounts) reconnectWatchers() {
	watchers, err := a.server.Connz(&server.ConnzOptions{Account: a.observer.Name, FilterSubject: observedSubjects})
	if err != nil {
		return
	}
	for _, watcher := range watchers.Conns {
		_ = a.server.DisconnectClientByID(watcher.Cid) // it may have left already
	}
}

// shareServices lets guest send to subjects, which owner hears behind a prefix, and get one answer to each message.
func shareServices(owner, guest *server.Account, prefix string, names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, owner.AddServiceExport(prefix+name, []*server.Account{guest}), guest.AddServiceImport(owner, name, prefix+name))
	}
	return err
}

// shareStreams lets guest subscribe to subjects of owner.
func shareStreams(owner, guest *server.Account, names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, owner.AddStreamExport(name, []*server.Account{guest}), guest.AddStreamImport(owner, name, ""))
	}
	return err
}
