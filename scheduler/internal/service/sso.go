package service

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/audit"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

var challengeText = regexp.MustCompile(`^[\w-]{43}$`)

func (s *Service) admitToSSO(from netip.Addr) error {
	if s.cfg.Access.SSO == nil {
		return job.Refuse(job.ErrNotFound, "this scheduler has no single sign-on: sign in with a password")
	}
	return s.admit(from)
}

// BeginSSO says where to send a browser, and gives a memo that it must bring back to FinishSSO.
func (s *Service) BeginSSO(ctx context.Context, from netip.Addr, to auth.Handoff) (location, memo string, err error) {
	if err := s.admitToSSO(from); err != nil {
		return "", "", err
	}
	if to != (auth.Handoff{}) && (to.Port == 0 || !challengeText.MatchString(to.Challenge)) {
		return "", "", job.Refuse(job.ErrInvalid, "a program must give both its port and a challenge, as in PKCE with S256")
	}
	return s.cfg.Access.SSO.Begin(ctx, to)
}

// FinishSSO says where to send a browser that is back from the provider, and gives it a session.
// If a program began the sign-in, the browser gets none: it carries a code, or the refusal, to the program.
func (s *Service) FinishSSO(ctx context.Context, from netip.Addr, memo string, answer url.Values) (location string, _ *api.Session, err error) {
	if err := s.admitToSSO(from); err != nil {
		return "", nil, err
	}
	vouched, to, err := s.cfg.Access.SSO.Finish(ctx, memo, answer)
	var proven auth.Proven
	if err == nil {
		proven, err = s.admitVouched(ctx, from, vouched)
	}
	if to.Port != 0 {
		return s.handOff(ctx, to, proven, err), nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	session, err := s.startSession(ctx, from, proven, "sso")
	return s.cfg.Access.PublicURL.String() + "/", &session, err
}

func (s *Service) admitVouched(ctx context.Context, from netip.Addr, vouched auth.Vouched) (auth.Proven, error) {
	who := Principal{Name: vouched.Name, From: from}
	proven, err := s.cfg.Access.Directory.Admit(ctx, vouched, func(ctx context.Context, change auth.Change, write func(context.Context) error) error {
		action := "user.change"
		if change.Before == nil {
			action = "user.add"
		}
		return s.witness(who.did(action, "from the provider's groups"))(ctx, change, write)
	})
	if err != nil {
		s.recordOrLog(ctx, *who.did(audit.RefusedSignIn, "sso: "+job.Cut(err.Error(), job.MaxKeyLength)))
	}
	return proven, fromStore(err)
}

// handOff only ever points at the browser's own machine.
func (s *Service) handOff(ctx context.Context, to auth.Handoff, proven auth.Proven, err error) string {
	var code auth.Issued
	if err == nil {
		code, err = s.cfg.Access.Directory.IssueCode(ctx, proven, to.Challenge)
	}
	query := url.Values{"challenge": {to.Challenge}}
	if err != nil {
		query.Set("error", api.ProblemOf(err).Detail)
	} else {
		query.Set("code", code.Secret)
	}
	return fmt.Sprintf("http://127.0.0.1:%d/?%s", to.Port, query.Encode())
}

// RedeemSSO starts a session for the program that a browser has brought a code.
func (s *Service) RedeemSSO(ctx context.Context, from netip.Addr, code api.SSOCode) (api.Session, error) {
	if err := cmp.Or(s.admit(from), checkText("verifier", code.Verifier, job.MaxLabelLength)); err != nil {
		return api.Session{}, err
	}
	proven, err := s.cfg.Access.Directory.UseCode(ctx, code)
	if err != nil {
		return api.Session{}, fromStore(err)
	}
	return s.startSession(ctx, from, proven, "sso")
}
