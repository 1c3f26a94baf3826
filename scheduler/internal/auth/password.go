package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// passwordHash is argon2id. It keeps its costs, so that those of new passwords can be raised.
type passwordHash struct {
	Passes    uint32 `json:"passes"`
	MemoryKiB uint32 `json:"memory_kib"`
	Salt      string `json:"salt"`
	Key       []byte `json:"argon2id"`
}

// hashing keeps a crowd of sign-ins from taking the scheduler's memory and every core.
var hashing = semaphore.NewWeighted(1)

func blankHash() *passwordHash {
	return &passwordHash{Passes: 2, MemoryKiB: 19 << 10, Salt: rand.Text()}
}

// CheckPassword refuses a password that is too short or too long.
func CheckPassword(field, password string) error {
	if utf8.RuneCountInString(password) < api.MinPasswordLength || len(password) > api.MaxPasswordBytes {
		return &job.FieldError{Field: field, Message: fmt.Sprintf("must have at least %d characters and at most %d bytes", api.MinPasswordLength, api.MaxPasswordBytes)}
	}
	return nil
}

func hashPassword(ctx context.Context, password string) (h *passwordHash, err error) {
	h = blankHash()
	h.Key, err = h.derive(ctx, password)
	return h, err
}

func (h *passwordHash) derive(ctx context.Context, password string) ([]byte, error) {
	if err := hashing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer hashing.Release(1)
	// Keyboards differ in how they compose accented and full-width letters.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), []byte(h.Salt), h.Passes, h.MemoryKiB, 1, 32), nil
}

// matches takes as long for a nil hash, so that the time does not tell which users exist.
func (h *passwordHash) matches(ctx context.Context, password string) (bool, error) {
	if h == nil {
		h = blankHash()
	}
	key, err := h.derive(ctx, password)
	return err == nil && subtle.ConstantTimeCompare(key, h.Key) == 1, err
}
