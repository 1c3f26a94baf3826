package service

import (
	"context"
	"errors"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/subjects/job"
)

// Principal is who makes a request. Only Authenticate makes one that may do anything.
type Principal struct {
	// Name is recorded as the author of what the principal does.
	Name    string
	granted right
}

// right is what a use case needs. Each includes those before it.
type right int

const (
	view       right = iota + 1 // read
	operate                     // trigger, pause, cancel, drain
	edit                        // change what jobs do
	administer                  // apps, credentials, purges
)

// allApps is the scope of a request that names no app.
const allApps = ""

var admin = Principal{Name: "admin", granted: administer}

// Authenticate says whose a token is. The admin token of any scheduler is good on all.
func (s *Service) Authenticate(ctx context.Context, token string) (Principal, error) {
	switch {
	case token == "":
		return Principal{}, job.Refuse(api.ErrUnauthorized, "a token is required: the admin's is in %s, in the scheduler's data folder", auth.AdminTokenFile)
	case auth.Equal(s.cfg.AdminToken, token):
		return admin, nil
	}
	err := auth.ErrUnknownToken
	if s.cfg.Tokens != nil {
		err = s.cfg.Tokens.VerifyAdmin(ctx, token)
	}
	switch {
	case errors.Is(err, auth.ErrUnknownToken):
		return Principal{}, job.Refuse(api.ErrUnauthorized, "the token is not valid: the admin's is in %s, in the scheduler's data folder", auth.AdminTokenFile)
	case err != nil:
		return Principal{}, fromStore(err)
	}
	return admin, nil
}

// may is the one check of permission. Every use case makes it, for each app that it touches.
func (p Principal) may(needed right, app string) error {
	if p.granted < needed {
		return job.Refuse(api.ErrUnauthorized, "%q may not do this in app %.80q", p.Name, app)
	}
	return nil
}
