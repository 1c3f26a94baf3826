package service

import (
	"cmp"
	"context"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// IssueToken makes an API token that belongs to the caller.
func (s *Service) IssueToken(ctx context.Context, who Principal, wanted api.NewToken) (api.IssuedToken, error) {
	wanted.Lifetime = cmp.Or(wanted.Lifetime, job.Duration(api.DefaultTokenLifetime))
	if err := cmp.Or(who.mayManageTokens(), checkName("name", wanted.Name), checkRoles(wanted.Roles), who.mayGrant(wanted)); err != nil {
		return api.IssuedToken{}, err
	}
	issued, err := s.cfg.Access.Directory.IssueToken(ctx, who.bearer.Owner, wanted, s.witness(who.did("token.create", "")))
	if err != nil {
		return api.IssuedToken{}, fromStore(err)
	}
	return issued, nil
}

// mayManageTokens keeps an API token from outliving itself through another, or learning of its owner's other apps.
func (p Principal) mayManageTokens() error {
	if p.bearer.Kind == auth.APIToken || p.bearer.Owner == "" {
		return job.Refuse(api.ErrForbidden, "an API token cannot do this: sign in, or use the admin token")
	}
	return nil
}

func (p Principal) mayGrant(wanted api.NewToken) error {
	longest := job.Duration(api.MaxTokenLifetime)
	if strings.HasPrefix(p.Name, auth.SSOPrefix) {
		longest = job.Duration(api.MaxSSOTokenLifetime)
	}
	if wanted.Lifetime < 0 || wanted.Lifetime > longest {
		return wrong("lifetime", "%s is out of range: use up to %s", wanted.Lifetime, longest)
	}
	if len(wanted.Roles.Tidy()) == 0 {
		return wrong("roles", "is required: say what the token may do, as in billing:operator")
	}
	for _, grant := range wanted.Roles {
		if err := p.may(grant.Role, grant.App); err != nil {
			return err
		}
	}
	return nil
}

// tokenOwner is whose API tokens the principal manages. It is empty for everyone's.
func (p Principal) tokenOwner() (string, error) {
	if p.has(administer, allApps) {
		return "", nil
	}
	return p.bearer.Owner, p.mayManageTokens()
}

// APITokens lists the caller's API tokens or, for an administrator, everyone's.
func (s *Service) APITokens(ctx context.Context, who Principal) ([]api.Token, error) {
	owner, err := who.tokenOwner()
	if err != nil {
		return nil, err
	}
	tokens, err := s.cfg.Access.Directory.Tokens(ctx, owner)
	return tokens, fromStore(err)
}

// RevokeToken returns once no scheduler accepts the API token.
func (s *Service) RevokeToken(ctx context.Context, who Principal, id string) error {
	owner, err := who.tokenOwner()
	if err != nil {
		return err
	}
	return fromStore(s.cfg.Access.Directory.RevokeToken(ctx, owner, id, s.witness(who.did("token.revoke", ""))))
}

func (s *Service) mayRevokeWorkerTokens(who Principal, app string) error {
	if err := who.may(administer, app); err != nil {
		return err
	}
	if !s.cfg.IssuesTokens {
		return job.Refuse(job.ErrConflict, "this scheduler uses an existing NATS, so it has no worker tokens: the operator's NATS credentials apply")
	}
	return nil
}

// mayManageWorkerTokens also asks the leader for the app, which a revocation must not wait for.
func (s *Service) mayManageWorkerTokens(ctx context.Context, who Principal, app string) error {
	if err := s.mayRevokeWorkerTokens(who, app); err != nil {
		return err
	}
	_, err := s.App(ctx, who, app)
	return err
}

// WorkerToken issues one more credential for the workers of an app.
func (s *Service) WorkerToken(ctx context.Context, who Principal, app string) (api.WorkerToken, error) {
	if err := s.mayManageWorkerTokens(ctx, who, app); err != nil {
		return api.WorkerToken{}, err
	}
	token, err := s.cfg.Tokens.IssueWorker(ctx, app, who.Name, s.witness(who.did("worker_token.create", "")))
	if err != nil {
		return api.WorkerToken{}, fromStore(err)
	}
	return api.WorkerToken{ID: auth.WorkerTokenID(token), App: app, Token: token, NATSURL: s.cfg.NATSURL()}, nil
}

// WorkerTokens lists the credentials of an app's workers.
func (s *Service) WorkerTokens(ctx context.Context, who Principal, app string) ([]api.WorkerCredential, error) {
	if err := s.mayManageWorkerTokens(ctx, who, app); err != nil {
		return nil, err
	}
	all, err := s.cfg.Tokens.Workers(ctx, app)
	return all, fromStore(err)
}

// RevokeWorkerToken revokes one credential of an app's workers.
func (s *Service) RevokeWorkerToken(ctx context.Context, who Principal, app, id string) error {
	if err := cmp.Or(s.mayRevokeWorkerTokens(who, app), checkName("app", app)); err != nil {
		return err
	}
	return fromStore(s.cfg.Tokens.RevokeWorker(ctx, app, id, s.witness(who.did("worker_token.revoke", ""))))
}
