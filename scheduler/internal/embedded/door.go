package embedded

import (
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
)

// door decides by its token which account a client joins, and with what permissions.
type door struct {
	schedulerToken, deskToken, systemToken, observerToken string

	authenticate func(token string) (auth.Identity, bool)
	accounts     atomic.Pointer[accounts] // nil until the server has started
	log          *zap.Logger
}

// Check implements server.Authentication.
func (d *door) Check(client server.ClientAuthentication) bool {
	user := d.user(client.GetOpts().Token)
	if user != nil {
		client.RegisterUser(user)
	}
	return user != nil
}

func (d *door) user(token string) *server.User {
	accounts := d.accounts.Load()
	switch {
	case accounts == nil || token == "":
		return nil
	case auth.Equal(d.schedulerToken, token):
		return &server.User{Username: "scheduler", Account: accounts.scheduler}
	case auth.Equal(d.deskToken, token):
		return &server.User{Username: "desk", Account: accounts.observer}
	case auth.Equal(d.systemToken, token):
		return &server.User{Username: "system", Account: accounts.server.SystemAccount()}
	case auth.Equal(d.observerToken, token):
		return &server.User{Username: "observer", Account: accounts.observer, Permissions: observerPermissions()}
	case d.authenticate == nil:
		return nil
	}
	identity, ok := d.authenticate(token)
	if !ok {
		return nil
	}
	account, err := accounts.ofApp(identity.App)
	if err != nil {
		d.log.Error("cannot make the app's NATS account", zap.String("app", identity.App), zap.Error(err))
		return nil
	}
	return &server.User{Username: "worker-" + identity.TokenID, Account: account, Permissions: workerPermissions(identity.App)}
}
