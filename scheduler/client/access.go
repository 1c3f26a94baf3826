package client

import (
	"context"
	"iter"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// SignInMethods says whether there is single sign-on. Like SignIn, Setup and RedeemSSO, it needs no token.
func (c *Client) SignInMethods(ctx context.Context) (api.SignInMethods, error) {
	return call[api.SignInMethods](ctx, c, get(nil, "sessions", "methods"))
}

// SignIn starts a session, whose token another Client can use. After too many attempts the error is an api.ErrThrottled.
func (c *Client) SignIn(ctx context.Context, user, password string) (api.Session, error) {
	return call[api.Session](ctx, c, post(api.SignIn{User: user, Password: password}, "sessions"))
}

// Setup chooses a password through a one-time link, and starts a session.
func (c *Client) Setup(ctx context.Context, setup api.Setup) (api.Session, error) {
	return call[api.Session](ctx, c, post(setup, "sessions", "setup"))
}

// RedeemSSO turns the code that a browser has brought into a session.
func (c *Client) RedeemSSO(ctx context.Context, code api.SSOCode) (api.Session, error) {
	return call[api.Session](ctx, c, post(code, "sessions", "sso"))
}

// SignOut ends the client's session.
func (c *Client) SignOut(ctx context.Context) error { return remove(ctx, c, "sessions", "current") }

// Caller says whose the client's token is, and what it may do.
func (c *Client) Caller(ctx context.Context) (api.Caller, error) {
	return call[api.Caller](ctx, c, get(nil, "me"))
}

// ChangePassword ends all the user's sessions, the client's too, and starts a new one.
func (c *Client) ChangePassword(ctx context.Context, change api.PasswordChange) (api.Session, error) {
	return call[api.Session](ctx, c, post(change, "me", "password"))
}

// Users lists the users by name.
func (c *Client) Users(ctx context.Context) ([]api.User, error) {
	return items[api.User](ctx, c, get(nil, "users"))
}

// AddUser adds a user, and gives the link with which they choose a password.
func (c *Client) AddUser(ctx context.Context, user api.NewUser) (api.Link, error) {
	return call[api.Link](ctx, c, post(user, "users"))
}

// ChangeUser changes a user's roles, or disables or enables them.
func (c *Client) ChangeUser(ctx context.Context, name string, change api.UserChange) (api.User, error) {
	return call[api.User](ctx, c, post(change, "users", name))
}

// ResetUser forgets a user's password, ends their sessions, and gives a new link.
func (c *Client) ResetUser(ctx context.Context, name string) (api.Link, error) {
	return call[api.Link](ctx, c, post(nil, "users", name, "reset"))
}

// DeleteUser removes a user, with their sessions and tokens.
func (c *Client) DeleteUser(ctx context.Context, name string) error {
	return remove(ctx, c, "users", name)
}

// IssueToken makes an API token that belongs to the caller, who cannot be an API token.
func (c *Client) IssueToken(ctx context.Context, token api.NewToken) (api.IssuedToken, error) {
	return call[api.IssuedToken](ctx, c, post(token, "tokens"))
}

// Tokens lists the caller's API tokens or, for an administrator, everyone's.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	return items[api.Token](ctx, c, get(nil, "tokens"))
}

// RevokeToken returns once no scheduler accepts the API token.
func (c *Client) RevokeToken(ctx context.Context, id string) error {
	return remove(ctx, c, "tokens", id)
}

// WorkerTokens lists the credentials of an app's workers.
func (c *Client) WorkerTokens(ctx context.Context, app string) ([]api.WorkerCredential, error) {
	return items[api.WorkerCredential](ctx, c, get(nil, "apps", app, "tokens"))
}

// RevokeWorkerToken revokes one credential of an app's workers.
func (c *Client) RevokeWorkerToken(ctx context.Context, app, id string) error {
	return remove(ctx, c, "apps", app, "tokens", id)
}

// Audit walks the audit trail, newest first, up to the filter's Limit if that is not zero.
func (c *Client) Audit(ctx context.Context, f job.AuditFilter) iter.Seq2[job.AuditEntry, error] {
	return pages[job.AuditEntry](ctx, c, f.Limit, func() request {
		return get(query{
			"who": f.Who, "action": f.Action, "app": f.App, "job": f.Job,
			"since": instant(f.Since), "until": instant(f.Until), "cursor": number(f.Before),
		}, "audit")
	})
}
