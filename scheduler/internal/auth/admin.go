// Package auth makes and checks credentials.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"path/filepath"

	"github.com/jetjob/jetjob/scheduler/internal/datadir"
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

// Equal compares a secret with what a caller gave, in a time that tells nothing of the secret.
// An empty secret matches nothing.
func Equal(secret, given string) bool {
	a, b := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
