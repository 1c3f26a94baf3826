package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	// AdminName is who the admin token stands for. No user has that name.
	AdminName = "admin"
	// SSOPrefix starts the names of the users of single sign-on, so that none can pass for a local one.
	SSOPrefix = "sso:"
)

var localName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@+-]{0,63}$`)

type user struct {
	Name      string        `json:"name"`
	Roles     api.Roles     `json:"roles"`
	Disabled  bool          `json:"disabled,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
	Password  *passwordHash `json:"password,omitempty"`
	// Subject is the provider's name for a user of single sign-on.
	Subject string `json:"subject,omitempty"`
	// UID ties tokens to the user, so that a later one of the same name does not inherit them.
	UID string `json:"uid"`
	// Era ties sessions and links to the user, so that changing it ends them all.
	Era string `json:"era"`
}

func newUser(name string, roles api.Roles) *user {
	return &user{Name: name, Roles: roles.Tidy(), CreatedAt: time.Now().UTC(), UID: rand.Text(), Era: rand.Text()}
}

func (u *user) shown() api.User {
	return api.User{Name: u.Name, Roles: u.Roles.Tidy(), Disabled: u.Disabled, HasPassword: u.Password != nil, CreatedAt: u.CreatedAt}
}

func userKey(name string) string { return "user." + base64.RawURLEncoding.EncodeToString([]byte(name)) }

// CheckUserName refuses what cannot be the name of a user who has a password.
func CheckUserName(field, name string) error {
	switch {
	case name == AdminName:
		return &job.FieldError{Field: field, Message: "admin stands for the admin token: use the person's own name"}
	case !localName.MatchString(name):
		return &job.FieldError{Field: field, Message: "must be 1 to 64 lower-case letters, digits and . _ - + @, and start with a letter or a digit"}
	}
	return nil
}

// Users lists the users by name.
func (d *Directory) Users(ctx context.Context) (users []api.User, err error) {
	entries, err := d.all(ctx)
	for _, entry := range entries {
		if u := entry.Value.User; u != nil {
			users = append(users, u.shown())
		}
	}
	slices.SortFunc(users, func(a, b api.User) int { return cmp.Compare(a.Name, b.Name) })
	return users, err
}

// AddUser adds a user who has no password, and makes the link with which they choose one.
func (d *Directory) AddUser(ctx context.Context, name string, roles api.Roles, w Witness) (link Issued, err error) {
	if _, _, err := d.needUser(ctx, name); !errors.Is(err, job.ErrNotFound) {
		return Issued{}, cmp.Or(err, errTaken(name))
	}
	u := newUser(name, roles)
	err = w(ctx, userAdded(u), func(ctx context.Context) (err error) {
		if link, err = d.issueLink(ctx, u); err != nil { // first, since a link without its user is harmless
			return err
		}
		return d.create(ctx, u)
	})
	return link, err
}

func errTaken(name string) error { return job.Refuse(job.ErrConflict, "user %s already exists", name) }

func (d *Directory) create(ctx context.Context, u *user) error {
	_, err := d.bucket.Create(ctx, userKey(u.Name), item{Header: subjects.Current, User: u})
	if errors.Is(err, kvstore.ErrConflict) {
		return errTaken(u.Name)
	}
	return err
}

func (d *Directory) needUser(ctx context.Context, name string) (*user, uint64, error) {
	var entry kvstore.Entry[item]
	var err error
	if name != "" && len(name) <= job.MaxLabelLength {
		entry, err = d.read(ctx, userKey(name))
	}
	if err == nil && entry.Value.User == nil {
		err = job.Refuse(job.ErrNotFound, "there is no user %.80q", name)
	}
	return entry.Value.User, entry.Revision, err
}

var errOvertaken = job.Refuse(job.ErrConflict, "another change to the user came first")

// edit applies a change to a user as they are now, however many schedulers do so at once.
func (d *Directory) edit(ctx context.Context, name string, w Witness, change func(*user) error) (*user, error) {
	for {
		before, revision, err := d.needUser(ctx, name)
		if err != nil {
			return nil, err
		}
		after := new(*before)
		if err := change(after); err != nil {
			return nil, err
		}
		err = w(ctx, userEdited(before, after), func(ctx context.Context) error {
			_, err := d.bucket.Update(ctx, userKey(name), item{Header: subjects.Current, User: after}, revision)
			if errors.Is(err, kvstore.ErrConflict) {
				return errOvertaken
			}
			return err
		})
		if !errors.Is(err, errOvertaken) {
			return after, settle(err)
		}
	}
}

// ChangeUser changes a user's roles, or disables or enables them.
func (d *Directory) ChangeUser(ctx context.Context, name string, change api.UserChange, w Witness) (api.User, error) {
	after, err := d.edit(ctx, name, w, func(u *user) error {
		if change.Roles != nil {
			if u.Subject != "" {
				return job.Refuse(job.ErrConflict, "the roles of %s follow their groups: change those at the provider, or disable the user here", name)
			}
			u.Roles = change.Roles.Tidy()
		}
		if change.Disabled != nil {
			if u.Disabled = *change.Disabled; u.Disabled {
				u.Era = rand.Text()
			}
		}
		return nil
	})
	if err != nil {
		return api.User{}, err
	}
	return after.shown(), nil
}

// RemoveUser removes a user, which ends their sessions and tokens.
func (d *Directory) RemoveUser(ctx context.Context, name string, w Witness) error {
	u, _, err := d.needUser(ctx, name)
	if err != nil {
		return err
	}
	return d.remove(ctx, userKey(name), job.AuditChange{Target: name, Before: State(u.shown())}, w)
}

// ResetUser forgets a user's password, ends their sessions and earlier links, and makes a new link.
func (d *Directory) ResetUser(ctx context.Context, name string, w Witness) (Issued, error) {
	if strings.HasPrefix(name, SSOPrefix) {
		return Issued{}, job.Refuse(job.ErrConflict, "%.140s signs in at the provider, and has no password here", name)
	}
	u, err := d.edit(ctx, name, w.givingAccess, func(u *user) error {
		u.Password, u.Era = nil, rand.Text()
		return nil
	})
	if err != nil {
		return Issued{}, err
	}
	return d.issueLink(ctx, u)
}
