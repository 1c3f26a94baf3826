// Package auth makes and checks credentials.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/subjects"
)

// AdminTokenFile is the admin token's name in the data folder.
const AdminTokenFile = "admin.token"

// minAdminTokenLength keeps a token that an operator has put there from being guessed.
const minAdminTokenLength = 16

// AdminToken reads the admin token from a data folder, and makes it on the first start.
func AdminToken(dir string) (string, error) {
	path := filepath.Join(dir, AdminTokenFile)
	token, err := datadir.Word(path, func() string { return "jja_" + rand.Text() })
	if err != nil {
		return "", fmt.Errorf("admin token: %w", err)
	}
	if len(token) < minAdminTokenLength {
		return "", fmt.Errorf("the admin token in %s is shorter than %d characters: put a longer one there, or delete the file to get a new one",
			path, minAdminTokenLength)
	}
	return token, nil
}

// adminKeys is followed by a scheduler's name in the token bucket.
const adminKeys = "admin."

// RegisterAdmin makes a scheduler's admin token good on every scheduler, in place of the one that it had before.
func (t *Tokens) RegisterAdmin(ctx context.Context, node, token string) error {
	_, err := t.bucket.Put(ctx, adminKeys+node, record{Header: subjects.Current, Hash: hash(token), IssuedBy: node, IssuedAt: time.Now().UTC()})
	return err
}

// VerifyAdmin returns ErrUnknownToken unless some scheduler has registered the token. Any other error means that it could not tell.
func (t *Tokens) VerifyAdmin(ctx context.Context, token string) error {
	key, _, err := t.known.find(ctx, token)
	if strings.HasPrefix(key, adminKeys) {
		return nil
	}
	return cmp.Or(err, ErrUnknownToken)
}

// KeepAdmins revokes the admin tokens of all schedulers but the given ones.
func (t *Tokens) KeepAdmins(ctx context.Context, nodes []string) error {
	keys, err := t.bucket.Keys(ctx)
	for _, key := range keys {
		if node, ok := strings.CutPrefix(key, adminKeys); ok && !slices.Contains(nodes, node) {
			err = errors.Join(err, t.bucket.Delete(ctx, key))
		}
	}
	return err
}

// Equal compares a secret with what a caller gave, in a time that tells nothing of the secret.
// An empty secret matches nothing.
func Equal(secret, given string) bool {
	a, b := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
