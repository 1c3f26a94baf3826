package service

import (
	"context"
	"errors"
	"net/netip"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// Principal is who makes a request. Only Authenticate makes one that may do anything.
type Principal struct {
	// Name is recorded as the author of what the principal does. That of an API token is OWNER/NAME.
	Name string
	// From is the client's address, which the face fills in for the audit trail.
	From netip.Addr

	bearer auth.Bearer
	// token is behind a function, so that no log of a Principal can show it.
	token func() string
}

// The roles, by what use cases need them for.
const (
	view       = api.Viewer
	operate    = api.Operator
	edit       = api.Editor
	administer = api.Admin
)

// allApps is the scope of a request that names no app.
const allApps = ""

var admin = Principal{Name: auth.AdminName, bearer: auth.Bearer{Owner: auth.AdminName, Roles: api.Roles{{App: api.EveryApp, Role: api.Admin}}}}

const credentialMend = "sign in, or use an API token, or the one in " + auth.AdminTokenFile + " in the scheduler's data folder"

// Authenticate says whose a session or a token is. The admin token of any scheduler is good on all.
func (s *Service) Authenticate(ctx context.Context, token string) (Principal, error) {
	who, err := admin, auth.ErrUnknownToken
	switch {
	case token == "":
		return Principal{}, job.Refuse(api.ErrUnauthorized, "a token is required: %s", credentialMend)
	case auth.Equal(s.cfg.AdminToken, token):
		return admin, nil
	case auth.InDirectory(token):
		who.bearer, err = s.cfg.Access.Directory.Verify(ctx, token)
		if who.Name = who.bearer.Owner; who.bearer.Kind == auth.APIToken {
			who.Name += "/" + who.bearer.TokenName
		}
	case s.cfg.Tokens != nil:
		err = s.cfg.Tokens.VerifyAdmin(ctx, token)
	}
	switch {
	case errors.Is(err, auth.ErrUnknownToken):
		return Principal{}, job.Refuse(api.ErrUnauthorized, "the token is wrong, has expired or has been revoked: %s", credentialMend)
	case err != nil:
		return Principal{}, fromStore(err)
	}
	who.token = func() string { return token }
	return who, nil
}

// Reauthenticate gives the principal as it is now. Whatever has waited since Authenticate calls
// it before it acts or answers, so that a revocation also reaches requests that are under way.
func (s *Service) Reauthenticate(ctx context.Context, who Principal) (Principal, error) {
	if who.token == nil {
		return who, nil
	}
	now, err := s.Authenticate(ctx, who.token())
	now.From = who.From
	return now, err
}

func (s *Service) stillMay(ctx context.Context, who Principal, needed api.Role, app string) error {
	who, err := s.Reauthenticate(ctx, who)
	if err != nil {
		return err
	}
	return who.may(needed, app)
}

// Caller describes the principal to itself.
func (p Principal) Caller() api.Caller {
	return api.Caller{Name: p.Name, Roles: p.bearer.Roles.Tidy(), Credential: p.bearer.ID, ExpiresAt: p.bearer.ExpiresAt}
}

func (p Principal) has(needed api.Role, app string) bool { return p.bearer.Roles.In(app) >= needed }

// may is the one check of permission. Every use case makes it, for each app that it touches, and
// before it looks at anything, so that a refusal does not tell what exists.
func (p Principal) may(needed api.Role, app string) error {
	switch {
	case p.has(needed, app):
		return nil
	case needed == administer:
		return job.Refuse(api.ErrForbidden, "this is for administrators, and %s is not one", p.Name)
	case app == allApps:
		return job.Refuse(api.ErrForbidden, "this needs the role %s in every app, which %s lacks: name an app", needed, p.Name)
	}
	return job.Refuse(api.ErrForbidden, "this needs the role %s in app %.80q, which %s lacks", needed, app, p.Name)
}

// sight lists by name the apps that the principal may see. It is nil if that is all of them.
func (p Principal) sight() []string {
	if p.has(view, allApps) {
		return nil
	}
	apps := []string{}
	for _, grant := range p.bearer.Roles.Tidy() {
		apps = append(apps, grant.App)
	}
	return apps
}

// scopes gives what a list must be read from: the app that it names, or else allApps or each app
// that the principal may see. Reading only those keeps other apps out of its cursors and counts too.
func (p Principal) scopes(app string) ([]string, error) {
	if sight := p.sight(); app == allApps && sight != nil {
		return sight, nil
	}
	return []string{app}, p.may(view, app)
}

// mayDefine also covers the job's parents, whose runs and outputs it would receive.
func (p Principal) mayDefine(needed api.Role, spec *job.Spec) error {
	if err := p.may(needed, spec.App); err != nil || spec.After == nil {
		return err
	}
	for _, parent := range spec.After.Jobs {
		if ref, err := job.ParseRef(parent); err == nil {
			if err := p.may(view, ref.App); err != nil {
				return job.Refuse(api.ErrForbidden, "after: %v", err)
			}
		}
	}
	return nil
}

// mayTrigger leaves it to editors what a run gets and where it runs.
func (p Principal) mayTrigger(t *job.Trigger) error {
	if err := p.may(operate, t.App); err != nil || len(t.Params)+len(t.Workers) == 0 {
		return err
	}
	if err := p.may(edit, t.App); err != nil {
		return job.Refuse(api.ErrForbidden, "a trigger with params or workers: %v", err)
	}
	return nil
}
