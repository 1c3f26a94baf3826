package auth

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/jetjob/jetjob/kvstore"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// ErrUnknownToken means that a token was never issued, or is no longer good.
var ErrUnknownToken = errors.New("unknown token")

// Identity is what a token stands for.
type Identity struct {
	// TokenID names the token, and is no secret.
	TokenID string
	// App is the one app whose worker the bearer may be.
	App string
}

// Tokens issues and checks credentials.
type Tokens struct {
	bucket *kvstore.Bucket[record]
	known  *known
}

// record is stored under the token's id.
type record struct {
	subjects.Header
	App      string    `json:"app,omitempty"`
	Hash     string    `json:"sha256"`
	IssuedBy string    `json:"issued_by"`
	IssuedAt time.Time `json:"issued_at"`
}

// NewTokens opens the token bucket.
func NewTokens(ctx context.Context, js jetstream.JetStream) (*Tokens, error) {
	bucket, err := kvstore.Open[record](ctx, js, subjects.TokenBucket)
	if err != nil {
		return nil, err
	}
	return &Tokens{bucket: bucket, known: newKnown(bucket)}, nil
}

// IssueWorker makes one more token for an app's workers. Only its hash is kept, so it cannot be shown again.
func (t *Tokens) IssueWorker(ctx context.Context, app, by string, w Witness) (token string, err error) {
	if err := job.ValidateName(app); err != nil {
		return "", err
	}
	id, token := mint(worker)
	err = w(ctx, Change{AuditChange: job.AuditChange{App: app, Target: id}}, func(ctx context.Context) error {
		_, err := t.bucket.Create(ctx, id, record{Header: subjects.Current, App: app, Hash: hash(token), IssuedBy: by, IssuedAt: time.Now().UTC()})
		return err
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Verify says whose a token is, or returns ErrUnknownToken. Any other error means that it could not tell.
func (t *Tokens) Verify(ctx context.Context, token string) (Identity, error) {
	kind, id := parse(token)
	if kind != worker {
		return Identity{}, ErrUnknownToken
	}
	if key, r, _ := t.known.find(ctx, token); key == id {
		return Identity{TokenID: key, App: r.App}, nil
	}
	// The replica that was read may be behind.
	switch entry, err := t.bucket.Get(ctx, id); {
	case errors.Is(err, kvstore.ErrNotFound), err == nil && !Equal(entry.Value.Hash, hash(token)):
		return Identity{}, ErrUnknownToken
	case err != nil:
		return Identity{}, err
	default:
		return Identity{TokenID: entry.Key, App: entry.Value.App}, nil
	}
}
