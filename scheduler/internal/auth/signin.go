package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// ErrWrongPassword does not say whether the user exists, or is disabled.
var ErrWrongPassword = job.Refuse(api.ErrUnauthorized, "the name or the password is wrong")

var (
	errBadLink = job.Refuse(api.ErrUnauthorized, "the link is not valid: it has been used, replaced or has expired, so ask an administrator for a new one")
	errBadCode = job.Refuse(api.ErrUnauthorized, "the code is not valid: sign in again")
)

const codeLifetime = time.Minute

// Proven is a user who has just shown who they are. What is issued on it dies with their sessions.
type Proven struct {
	user *user
	// Claimed comes with ErrWrongPassword. It is the name that was given, if it is a user's.
	Claimed string
}

// Name is who they are.
func (p Proven) Name() string { return p.user.Name }

// StartSession issues a session.
func (d *Directory) StartSession(ctx context.Context, p Proven, lifetime time.Duration, w Witness) (Issued, error) {
	return d.issue(ctx, &credential{Kind: Session, Owner: p.user.Name, Tie: p.user.Era}, lifetime, w)
}

// Prove checks a password.
func (d *Directory) Prove(ctx context.Context, name, password string) (Proven, error) {
	u, _, err := d.needUser(ctx, name)
	if errors.Is(err, job.ErrNotFound) {
		u = &user{}
	} else if err != nil {
		return Proven{}, err
	}
	if ok, err := u.Password.matches(ctx, password); !ok || u.Disabled {
		return Proven{Claimed: u.Name}, cmp.Or(err, ErrWrongPassword)
	}
	return Proven{user: u}, nil
}

// SetPassword changes a password, and ends the user's sessions and links.
func (d *Directory) SetPassword(ctx context.Context, p Proven, password string, w Witness) (Proven, error) {
	hashed, err := hashPassword(ctx, password)
	if err != nil {
		return Proven{}, err
	}
	after, err := d.edit(ctx, p.user.Name, w.givingAccess, func(u *user) error {
		if u.Era != p.user.Era {
			return job.Refuse(api.ErrUnauthorized, "the password has been changed or reset meanwhile")
		}
		u.Password, u.Era = hashed, rand.Text()
		return nil
	})
	return Proven{user: after}, err
}

func (d *Directory) issueLink(ctx context.Context, u *user) (Issued, error) {
	return d.issue(ctx, &credential{Kind: link, Owner: u.Name, Tie: u.Era}, api.LinkLifetime, Unwitnessed)
}

// FirstLink makes a link that creates an administrator, and works only while there is none.
// If there is one already, it has no secret.
func (d *Directory) FirstLink(ctx context.Context) (Issued, error) {
	if has, err := d.hasAdministrator(ctx); has || err != nil {
		return Issued{}, err
	}
	return d.issue(ctx, &credential{Kind: link}, api.LinkLifetime, Unwitnessed)
}

func (d *Directory) hasAdministrator(ctx context.Context) (bool, error) {
	users, err := d.Users(ctx)
	return slices.ContainsFunc(users, func(u api.User) bool { return u.Roles.In(api.EveryApp) == api.Admin }), err
}

// UseLink sets a password through a link. With a FirstLink, it creates the user.
func (d *Directory) UseLink(ctx context.Context, setup api.Setup, w Witness) (Proven, error) {
	c, err := d.find(ctx, setup.Secret, link)
	var u *user
	if err == nil && c.Owner != "" {
		u, err = d.owner(ctx, c)
	}
	switch {
	case errors.Is(err, ErrUnknownToken):
		return Proven{}, errBadLink
	case err != nil:
		return Proven{}, err
	case u == nil:
		return d.createAdministrator(ctx, c, setup, w)
	case setup.User != "" && setup.User != u.Name:
		return Proven{}, &job.FieldError{Field: "user", Message: "is not the one that the link is for, " + u.Name + ": leave it out"}
	}
	return d.SetPassword(ctx, Proven{user: u}, setup.Password, w)
}

func (d *Directory) createAdministrator(ctx context.Context, c *credential, setup api.Setup, w Witness) (Proven, error) {
	if has, err := d.hasAdministrator(ctx); has || err != nil {
		return Proven{}, cmp.Or(err, errBadLink)
	}
	if err := CheckUserName("user", setup.User); err != nil {
		return Proven{}, err
	}
	if _, _, err := d.needUser(ctx, setup.User); !errors.Is(err, job.ErrNotFound) {
		return Proven{}, cmp.Or(err, job.Refuse(job.ErrConflict, "user %s already exists: choose another name", setup.User))
	}
	u := newUser(setup.User, api.Roles{{App: api.EveryApp, Role: api.Admin}})
	var err error
	if u.Password, err = hashPassword(ctx, setup.Password); err != nil {
		return Proven{}, err
	}
	return Proven{user: u}, w(ctx, userAdded(u), func(ctx context.Context) error {
		if err := d.spend(ctx, c, errBadLink); err != nil {
			return err
		}
		return d.create(ctx, u)
	})
}

// spend deletes a one-time credential. Of several who try at once, all but one get the error spent.
func (d *Directory) spend(ctx context.Context, c *credential, spent error) error {
	entry, err := d.read(ctx, credentialKey(c.ID))
	if entry.Value.Credential == nil {
		return cmp.Or(err, spent)
	}
	if err = d.bucket.DeleteAt(ctx, entry.Key, entry.Revision); errors.Is(err, kvstore.ErrConflict) {
		return spent
	}
	return err
}

// IssueCode makes a code for a browser to carry to the program that knows the challenge's verifier.
func (d *Directory) IssueCode(ctx context.Context, p Proven, challenge string) (Issued, error) {
	return d.issue(ctx, &credential{Kind: ssoCode, Owner: p.user.Name, Tie: p.user.Era, Challenge: challenge}, codeLifetime, Unwitnessed)
}

// UseCode accepts a code once.
func (d *Directory) UseCode(ctx context.Context, code api.SSOCode) (Proven, error) {
	c, err := d.find(ctx, code.Code, ssoCode)
	var u *user
	if err == nil {
		u, err = d.owner(ctx, c)
	}
	switch {
	case errors.Is(err, ErrUnknownToken), err == nil && !Equal(c.Challenge, oauth2.S256ChallengeFromVerifier(code.Verifier)):
		return Proven{}, errBadCode
	case err != nil:
		return Proven{}, err
	}
	return Proven{user: u}, d.spend(ctx, c, errBadCode)
}

// Admit records whom the provider has vouched for, with the roles that their groups now give.
// That may change them even when it then refuses them.
func (d *Directory) Admit(ctx context.Context, v Vouched, w Witness) (Proven, error) {
	u, _, err := d.needUser(ctx, v.Name)
	switch {
	case errors.Is(err, job.ErrNotFound) && len(v.Roles) == 0:
		return Proven{}, errNoGroup
	case errors.Is(err, job.ErrNotFound):
		u = newUser(v.Name, v.Roles)
		u.Subject = v.Subject
		return Proven{user: u}, w(ctx, userAdded(u), func(ctx context.Context) error { return d.create(ctx, u) })
	case err != nil:
		return Proven{}, err
	case u.Subject != v.Subject:
		return Proven{}, job.Refuse(api.ErrForbidden, "the name %s belongs to another account of the provider: ask an administrator to delete that user", v.Name)
	case !slices.Equal(u.Roles, v.Roles):
		if u, err = d.edit(ctx, v.Name, w, func(u *user) error { u.Roles = v.Roles; return nil }); err != nil {
			return Proven{}, err
		}
	}
	switch {
	case u.Disabled:
		err = job.Refuse(api.ErrForbidden, "user %s is disabled", u.Name)
	case len(u.Roles) == 0:
		err = errNoGroup
	}
	return Proven{user: u}, err
}

var errNoGroup = job.Refuse(api.ErrForbidden, "none of your groups has a role in jetjob: ask an administrator")
