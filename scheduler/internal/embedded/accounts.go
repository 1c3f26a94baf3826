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

// accounts keeps clients apart. The streams are in the scheduler's account, and every other gets
// only the few subjects that it needs. Permissions in one shared account would not do: they do not cover
// reply subjects, so a client could have the server's answers stored in any stream.
type accounts struct {
	server              *server.Server
	scheduler, observer *server.Account

	mu    sync.Mutex
	relay *relay // nil until workers are admitted
}

func workerPermissions(app string) *server.Permissions {
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: subjects.FromWorkers(app)},
		Subscribe: &server.SubjectPermission{Allow: append(subjects.ToWorkers(app), subjects.Inboxes)},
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
		shareServices(scheduler, observer, observerReads()...),
		shareStreams(scheduler, observer, append(audible(), observerInbox+".>")...),
	)
}

func (a *accounts) admitWorkers(through *relay) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.relay = through
}

func (a *accounts) nameOf(app string) string { return appAccountPrefix + app + "@" + a.server.Name() }

// ofApp makes an app's account when its first worker connects. If the relay cannot join it, the next worker tries again.
func (a *accounts) ofApp(app string) (*server.Account, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.relay == nil {
		return nil, errors.New("NATS is still starting")
	}
	if err := job.ValidateName(app); err != nil {
		return nil, err
	}
	account, isNew := a.server.LookupOrRegisterAccount(a.nameOf(app))
	if isNew {
		if err := shareStreams(a.scheduler, account, subjects.ToWorkers(app)...); err != nil {
			return nil, err
		}
	}
	return account, a.relay.open(app)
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
