package service

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/audit"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// Access is what a Service needs to let people in.
type Access struct {
	Directory *auth.Directory
	SSO       *auth.SSO // nil without single sign-on
	// PublicURL is where people reach the scheduler. It has no slash at its end.
	PublicURL url.URL
	// TrustedProxies are those whose word a face takes for a client's address.
	TrustedProxies  []netip.Prefix
	SessionLifetime time.Duration
	Log             *zap.Logger
}

// Link puts the secret in the fragment, which browsers send to no server and so to no log.
func (a *Access) Link(issued auth.Issued) api.Link {
	return api.Link{User: issued.Owner, URL: a.PublicURL.String() + api.SetupPath + "#" + issued.Secret, ExpiresAt: issued.ExpiresAt}
}

// PublicURL is where people reach the scheduler.
func (s *Service) PublicURL() url.URL { return s.cfg.Access.PublicURL }

// TrustedProxies are those whose word a face takes for a client's address.
func (s *Service) TrustedProxies() []netip.Prefix { return s.cfg.Access.TrustedProxies }

// SignInMethods says how people sign in. Anyone may ask.
func (s *Service) SignInMethods() (methods api.SignInMethods) {
	if s.cfg.Access.SSO != nil {
		methods.SSOURL = s.cfg.Access.PublicURL.String() + api.SSOStartPath
	}
	return methods
}

// SignIn starts a session for a name and a password.
func (s *Service) SignIn(ctx context.Context, from netip.Addr, given api.SignIn) (api.Session, error) {
	if given.User == "" {
		return api.Session{}, wrong("user", "is required")
	}
	if err := checkText("user", given.User, job.MaxLabelLength); err != nil {
		return api.Session{}, err
	}
	proven, err := s.prove(ctx, from, strings.ToLower(given.User), given.Password)
	if err != nil {
		return api.Session{}, err
	}
	return s.startSession(ctx, from, proven, "password")
}

func (s *Service) prove(ctx context.Context, from netip.Addr, name, password string) (auth.Proven, error) {
	forgive, err := s.throttle.Attempt(time.Now(), from, name)
	if err != nil {
		return auth.Proven{}, err
	}
	proven, err := s.cfg.Access.Directory.Prove(ctx, name, password)
	if !errors.Is(err, auth.ErrWrongPassword) {
		forgive()
		return proven, fromStore(err)
	}
	// A name that is no user's stays out of the trail: it may be a password typed in the wrong field.
	s.recordOrLog(ctx, *Principal{Name: cmp.Or(proven.Claimed, unknownUser), From: from}.did(audit.RefusedSignIn, "password"))
	return auth.Proven{}, err
}

const unknownUser = "(unknown)"

// admit counts a stranger's request that makes the scheduler work.
func (s *Service) admit(from netip.Addr) error {
	_, err := s.throttle.Attempt(time.Now(), from, "")
	return err
}

func (s *Service) startSession(ctx context.Context, from netip.Addr, proven auth.Proven, method string) (api.Session, error) {
	witness := func(ctx context.Context, change auth.Change, write func(context.Context) error) error {
		who := Principal{Name: proven.Name(), From: from, bearer: auth.Bearer{ID: change.Target}}
		return s.witness(who.did("session.start", method))(ctx, change, write)
	}
	issued, err := s.cfg.Access.Directory.StartSession(ctx, proven, s.cfg.Access.SessionLifetime, witness)
	if err != nil {
		return api.Session{}, fromStore(err)
	}
	return api.Session{User: issued.Owner, Token: issued.Secret, ExpiresAt: issued.ExpiresAt}, nil
}

// Setup sets a password through a one-time link, and starts a session.
func (s *Service) Setup(ctx context.Context, from netip.Addr, setup api.Setup) (api.Session, error) {
	if err := cmp.Or(s.admit(from), auth.CheckPassword("password", setup.Password)); err != nil {
		return api.Session{}, err
	}
	proven, err := s.cfg.Access.Directory.UseLink(ctx, setup, func(ctx context.Context, change auth.Change, write func(context.Context) error) error {
		return s.witness(Principal{Name: change.Target, From: from}.did("user.setup", ""))(ctx, change, write)
	})
	if err != nil {
		return api.Session{}, fromStore(err)
	}
	return s.startSession(ctx, from, proven, "link")
}

// ChangePassword changes the caller's password, ends their sessions and starts a new one.
func (s *Service) ChangePassword(ctx context.Context, who Principal, change api.PasswordChange) (api.Session, error) {
	if who.bearer.Kind != auth.Session || strings.HasPrefix(who.Name, auth.SSOPrefix) {
		return api.Session{}, job.Refuse(api.ErrForbidden, "only a user who has signed in with a password can change it")
	}
	if err := auth.CheckPassword("new", change.New); err != nil {
		return api.Session{}, err
	}
	proven, err := s.prove(ctx, who.From, who.Name, change.Old)
	if errors.Is(err, auth.ErrWrongPassword) {
		err = wrong("old", "is not your password")
	}
	if err == nil {
		proven, err = s.cfg.Access.Directory.SetPassword(ctx, proven, change.New, s.witness(who.did("user.password", "")))
	}
	if err != nil {
		return api.Session{}, fromStore(err)
	}
	return s.startSession(ctx, who.From, proven, "password")
}

// SignOut ends the caller's session on every scheduler.
func (s *Service) SignOut(ctx context.Context, who Principal) error {
	if who.bearer.Kind != auth.Session {
		return job.Refuse(job.ErrConflict, "this is a token, not a session: revoke it instead")
	}
	return fromStore(s.cfg.Access.Directory.End(ctx, who.bearer.ID, s.witness(who.did("session.end", ""))))
}
