package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

type userPath struct {
	User string `path:"user"`
}

type tokenPath struct {
	ID string `path:"id"`
}

type workerTokenPath struct {
	App string `path:"app"`
	ID  string `path:"id"`
}

type auditQuery struct {
	SpanQuery
	Who    string `query:"who" doc:"A user, with their API tokens."`
	Action string `query:"action" doc:"Such as job.pause, or job for all of that kind."`
	Cursor int64  `query:"cursor" doc:"The next of the page before: only entries of a lower id."`
	Limit  int    `query:"limit" doc:"Default 100, at most 1000."`
}

// open marks an operation that needs no credential. Its principal has an address, and may do nothing.
func open(op huma.Operation) huma.Operation {
	op.Security = []map[string][]string{{}}
	return op
}

func isOpen(op *huma.Operation) bool { return len(op.Security) == 1 && len(op.Security[0]) == 0 }

func (s *server) sessionRoutes() {
	route(s, open(operation("sessions", "get-sign-in-methods", "GET /sessions/methods", "Learn how to sign in")),
		func(context.Context, service.Principal, *none, none) (api.SignInMethods, error) {
			return s.service.SignInMethods(), nil
		})
	route(s, open(answering(http.StatusCreated, operation("sessions", "sign-in", "POST /sessions", "Sign in with a password"))),
		func(ctx context.Context, who service.Principal, _ *none, given api.SignIn) (api.Session, error) {
			return s.service.SignIn(ctx, who.From, given)
		})
	route(s, open(answering(http.StatusCreated, operation("sessions", "redeem-sso", "POST /sessions/sso", "Complete a program's single sign-on"))),
		func(ctx context.Context, who service.Principal, _ *none, code api.SSOCode) (api.Session, error) {
			return s.service.RedeemSSO(ctx, who.From, code)
		})
	route(s, open(answering(http.StatusCreated, operation("sessions", "setup", "POST /sessions/setup", "Choose a password through a one-time link"))),
		func(ctx context.Context, who service.Principal, _ *none, setup api.Setup) (api.Session, error) {
			return s.service.Setup(ctx, who.From, setup)
		})
	route(s, answering(http.StatusNoContent, operation("sessions", "sign-out", "DELETE /sessions/current", "Sign out")),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (none, error) {
			return none{}, s.service.SignOut(ctx, who)
		})
	route(s, operation("sessions", "get-caller", "GET /me", "Get the caller's name and roles"),
		func(_ context.Context, who service.Principal, _ *none, _ none) (api.Caller, error) {
			return who.Caller(), nil
		})
	route(s, operation("sessions", "change-password", "POST /me/password", "Change the caller's password"),
		func(ctx context.Context, who service.Principal, _ *none, change api.PasswordChange) (api.Session, error) {
			return s.service.ChangePassword(ctx, who, change)
		})
}

func (s *server) userRoutes() {
	route(s, operation("users", "list-users", "GET /users", "List the users"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[api.User], error) {
			return listed(s.service.Users(ctx, who))
		})
	route(s, answering(http.StatusCreated, operation("users", "add-user", "POST /users", "Add a user, and get their one-time link")),
		func(ctx context.Context, who service.Principal, _ *none, wanted api.NewUser) (api.Link, error) {
			return s.service.AddUser(ctx, who, wanted)
		})
	route(s, operation("users", "change-user", "POST /users/{user}", "Change a user's roles, or disable them"),
		func(ctx context.Context, who service.Principal, p *userPath, change api.UserChange) (api.User, error) {
			return s.service.ChangeUser(ctx, who, p.User, change)
		})
	route(s, answering(http.StatusNoContent, operation("users", "delete-user", "DELETE /users/{user}", "Delete a user")),
		func(ctx context.Context, who service.Principal, p *userPath, _ none) (none, error) {
			return none{}, s.service.DeleteUser(ctx, who, p.User)
		})
	route(s, operation("users", "reset-user", "POST /users/{user}/reset", "Forget a user's password, and get a new one-time link"),
		func(ctx context.Context, who service.Principal, p *userPath, _ none) (api.Link, error) {
			return s.service.ResetUser(ctx, who, p.User)
		})
	route(s, operation("users", "list-audit", "GET /audit", "Search the audit trail, newest first"),
		func(ctx context.Context, who service.Principal, q *auditQuery, _ none) (api.List[*job.AuditEntry], error) {
			return s.service.Audit(ctx, who, job.AuditFilter{
				Who: q.Who, Action: q.Action, App: q.App, Job: q.Job, Since: q.Since, Until: q.Until, Before: q.Cursor, Limit: q.Limit,
			})
		})
}

func (s *server) tokenRoutes() {
	route(s, answering(http.StatusCreated, operation("tokens", "issue-token", "POST /tokens", "Issue an API token")),
		func(ctx context.Context, who service.Principal, _ *none, wanted api.NewToken) (api.IssuedToken, error) {
			return s.service.IssueToken(ctx, who, wanted)
		})
	route(s, operation("tokens", "list-tokens", "GET /tokens", "List the caller's API tokens or, for an administrator, all"),
		func(ctx context.Context, who service.Principal, _ *none, _ none) (api.List[api.Token], error) {
			return listed(s.service.APITokens(ctx, who))
		})
	route(s, answering(http.StatusNoContent, operation("tokens", "revoke-token", "DELETE /tokens/{id}", "Revoke an API token")),
		func(ctx context.Context, who service.Principal, p *tokenPath, _ none) (none, error) {
			return none{}, s.service.RevokeToken(ctx, who, p.ID)
		})
	route(s, operation("apps", "list-worker-tokens", "GET /apps/{app}/tokens", "List the credentials of an app's workers"),
		func(ctx context.Context, who service.Principal, p *appPath, _ none) (api.List[api.WorkerCredential], error) {
			return listed(s.service.WorkerTokens(ctx, who, p.App))
		})
	route(s, answering(http.StatusNoContent, operation("apps", "revoke-worker-token", "DELETE /apps/{app}/tokens/{id}", "Revoke a credential of an app's workers")),
		func(ctx context.Context, who service.Principal, p *workerTokenPath, _ none) (none, error) {
			return none{}, s.service.RevokeWorkerToken(ctx, who, p.App, p.ID)
		})
}
