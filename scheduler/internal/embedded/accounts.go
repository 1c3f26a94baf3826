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
	observerAccount  = "OBSERVER"
	appAccountPrefix = "APP_"
)

// accounts keeps clients apart. The streams are in the scheduler's account, and every other imports
// the few subjects that it needs. Permissions in one shared account would not do: they do not cover
// reply subjects, so a client could have the server's answers stored in any stream.
type accounts struct {
	server              *server.Server
	scheduler, observer *server.Account

	mu   sync.Mutex
	apps map[string]*server.Account
}

// fromWorkers is what the workers of an app may send.
func fromWorkers(app string) []string {
	const every = subjects.Any
	return []string{subjects.Claims(app, every), subjects.Results(app, every), subjects.Logs(app, every), subjects.Heartbeats(app, every)}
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
	observer, err := srv.RegisterAccount(observerAccount)
	if err != nil {
		return nil, err
	}
	a := &accounts{server: srv, scheduler: scheduler, observer: observer, apps: make(map[string]*server.Account)}
	return a, errors.Join(
		shareServices(scheduler, observer, observerReads()...),
		shareStreams(scheduler, observer, observedSubjects, observerInbox+".>"),
	)
}

// ofApp makes an app's account when its first worker connects.
func (a *accounts) ofApp(app string) (*server.Account, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if account, ok := a.apps[app]; ok {
		return account, nil
	}
	if err := job.ValidateName(app); err != nil {
		return nil, err
	}
	account, err := a.server.RegisterAccount(appAccountPrefix + app)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(
		shareServices(a.scheduler, account, fromWorkers(app)...),
		shareStreams(a.scheduler, account, toWorkers(app)...),
		// What the scheduler's account has imported, it cannot pass on.
		shareStreams(account, a.observer, observedSubjects),
	); err != nil {
		return nil, err
	}
	a.apps[app] = account
	a.reconnectWatchers()
	return account, nil
}

// reconnectWatchers makes observers subscribe again, because a subscription covers only the imports that it found.
func (a *accounts) reconnectWatchers() {
	watchers, err := a.server.Connz(&server.ConnzOptions{Account: observerAccount, FilterSubject: observedSubjects})
	if err != nil {
		return
	}
	for _, watcher := range watchers.Conns {
		_ = a.server.DisconnectClientByID(watcher.Cid) // it may have left already
	}
}

// shareServices lets guest send to subjects of owner, and get one answer to each message.
func shareServices(owner, guest *server.Account, names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, owner.AddServiceExport(name, []*server.Account{guest}), guest.AddServiceImport(owner, name, name))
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
