package embedded

import (
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/internal/auth"
)

// relayTokenEnd stands between the relay's token and the app whose account it joins.
const relayTokenEnd = "/"

// door decides by its token which account a client joins, and with what permissions.
type door struct {
	schedulerToken, deskToken, systemToken, relayToken, observerToken string

	authenticate func(token string) (auth.Identity, bool)
	accounts     atomic.Pointer[accounts] // nil until the server has started
	guests       *guests
	log          *zap.Logger
}

// Check implements server.Authentication.
func (d *door) Check(client server.ClientAuthentication) bool {
	user := d.user(client.GetID(), client.GetOpts().Token)
	if user != nil {
		client.RegisterUser(user)
	}
	return user != nil
}

func (d *door) user(client uint64, token string) *server.User {
	accounts := d.accounts.Load()
	relayToken, app, _ := strings.Cut(token, relayTokenEnd)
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
	case auth.Equal(d.relayToken, relayToken):
		account, err := accounts.server.LookupAccount(accounts.nameOf(app))
		if err != nil {
			return nil
		}
		return &server.User{Username: "relay", Account: account}
	case d.authenticate == nil:
		return nil
	}
	identity, ok := d.authenticate(token)
	if !ok || !d.guests.admit(accounts.server, client, identity.TokenID) {
		return nil
	}
	account, err := accounts.ofApp(identity.App)
	if err != nil {
		d.log.Error("cannot make the app's NATS account", zap.String("app", identity.App), zap.Error(err))
		return nil
	}
	return &server.User{Username: "worker-" + identity.TokenID, Account: account, Permissions: workerPermissions(identity.App)}
}
