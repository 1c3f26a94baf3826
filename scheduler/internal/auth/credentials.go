package auth

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type credential struct {
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Hash  string `json:"sha256"`
	Owner string `json:"owner,omitempty"`
	// Tie is the owner's UID for an API token, and otherwise their Era.
	Tie       string    `json:"tie,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`

	Name      string    `json:"name,omitempty"`      // of an API token
	Roles     api.Roles `json:"roles,omitempty"`     // of an API token
	Challenge string    `json:"challenge,omitempty"` // of a code
}

func credentialKey(id string) string { return "credential." + id }

// heldBy reports whether the credential is still that of u, who may be nil.
func (c *credential) heldBy(u *user) bool {
	if c.Kind == APIToken {
		return c.Owner == AdminName || u != nil && c.Tie == u.UID
	}
	return u != nil && c.Tie == u.Era
}

func (c *credential) token() api.Token {
	return api.Token{ID: c.ID, Name: c.Name, Owner: c.Owner, Roles: c.Roles, CreatedAt: c.CreatedAt, ExpiresAt: c.ExpiresAt}
}

// Issued is a new credential. Only a hash of Secret is kept.
type Issued struct {
	ID, Owner, Secret string
	ExpiresAt         time.Time
}

func (d *Directory) issue(ctx context.Context, c *credential, lifetime time.Duration, w Witness) (Issued, error) {
	id, secret := mint(c.Kind)
	c.ID, c.CreatedAt = id, time.Now().UTC()
	c.Hash, c.ExpiresAt = hash(secret), c.CreatedAt.Add(lifetime)
	change := job.AuditChange{Target: id}
	if c.Kind == APIToken {
		change.After = State(c.token())
	}
	err := w(ctx, Change{AuditChange: change}, func(ctx context.Context) error {
		_, err := d.bucket.Create(ctx, credentialKey(c.ID), item{Header: subjects.Current, Credential: c})
		return err
	})
	return Issued{ID: c.ID, Owner: c.Owner, Secret: secret, ExpiresAt: c.ExpiresAt}, err
}

// find gives the credential that a text stands for, if that is of one of the kinds and has not expired.
func (d *Directory) find(ctx context.Context, text string, kinds ...Kind) (*credential, error) {
	kind, id := parse(text)
	if !slices.Contains(kinds, kind) {
		return nil, ErrUnknownToken
	}
	found, err := d.cache.get(ctx, credentialKey(id))
	if err != nil {
		return nil, err
	}
	if c := found.Credential; c != nil && Equal(c.Hash, hash(text)) && time.Now().Before(c.ExpiresAt) {
		return c, nil
	}
	return nil, ErrUnknownToken
}

// Bearer is whose a session or an API token is, and what it may do just now.
type Bearer struct {
	Kind      Kind
	ID, Owner string
	TokenName string
	Roles     api.Roles
	ExpiresAt time.Time
}

// Verify returns ErrUnknownToken for all but a good session or API token. Any other error means that it could not tell.
func (d *Directory) Verify(ctx context.Context, text string) (Bearer, error) {
	c, err := d.find(ctx, text, Session, APIToken)
	if err != nil {
		return Bearer{}, err
	}
	bearer := Bearer{Kind: c.Kind, ID: c.ID, Owner: c.Owner, TokenName: c.Name, Roles: c.Roles, ExpiresAt: c.ExpiresAt}
	if c.Owner == AdminName {
		return bearer, nil
	}
	u, err := d.owner(ctx, c)
	if err != nil {
		return Bearer{}, err
	}
	if bearer.Roles = u.Roles; c.Kind == APIToken {
		bearer.Roles = c.Roles.Within(u.Roles)
	}
	return bearer, nil
}

func (d *Directory) owner(ctx context.Context, c *credential) (*user, error) {
	found, err := d.cache.get(ctx, userKey(c.Owner))
	if err == nil && (!c.heldBy(found.User) || found.User.Disabled) {
		err = ErrUnknownToken
	}
	return found.User, err
}

// IssueToken makes an API token for a user, or for AdminName.
func (d *Directory) IssueToken(ctx context.Context, owner string, wanted api.NewToken, w Witness) (api.IssuedToken, error) {
	c := &credential{Kind: APIToken, Owner: owner, Name: wanted.Name, Roles: wanted.Roles.Tidy()}
	if owner != AdminName {
		u, _, err := d.needUser(ctx, owner)
		if err != nil {
			return api.IssuedToken{}, err
		}
		c.Tie = u.UID
	}
	switch held, err := d.Tokens(ctx, owner); {
	case err != nil:
		return api.IssuedToken{}, err
	case len(held) >= api.MaxTokensPerUser:
		return api.IssuedToken{}, job.Refuse(job.ErrFull, "%s has %d API tokens, which is the limit: revoke some", owner, len(held))
	}
	issued, err := d.issue(ctx, c, wanted.Lifetime.Std(), w)
	return api.IssuedToken{Token: c.token(), Secret: issued.Secret}, err
}

// Tokens lists the API tokens of an owner, or of all, oldest first. Expired ones are left out.
func (d *Directory) Tokens(ctx context.Context, owner string) (tokens []api.Token, err error) {
	entries, err := d.all(ctx)
	for _, entry := range entries {
		c := entry.Value.Credential
		if c.isTokenOf(owner) && c.heldBy(entries[userKey(c.Owner)].Value.User) && time.Now().Before(c.ExpiresAt) {
			tokens = append(tokens, c.token())
		}
	}
	slices.SortFunc(tokens, func(a, b api.Token) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return tokens, err
}

func (c *credential) isTokenOf(owner string) bool {
	return c != nil && c.Kind == APIToken && (owner == "" || owner == c.Owner)
}

// errNoSuchToken does not repeat the id, since people paste the whole token in its place.
var errNoSuchToken = job.Refuse(job.ErrNotFound, "there is no such token: give its id, the 12 characters between its underscores")

// RevokeToken revokes an API token of an owner, or of anyone.
func (d *Directory) RevokeToken(ctx context.Context, owner, id string, w Witness) error {
	if !isID(id) {
		return errNoSuchToken
	}
	entry, err := d.read(ctx, credentialKey(id))
	if c := entry.Value.Credential; c.isTokenOf(owner) {
		return d.remove(ctx, entry.Key, job.AuditChange{Target: id, Before: State(c.token())}, w)
	}
	return cmp.Or(err, errNoSuchToken)
}

// End revokes the credential of a Bearer.
func (d *Directory) End(ctx context.Context, id string, w Witness) error {
	return d.remove(ctx, credentialKey(id), job.AuditChange{Target: id}, w)
}
