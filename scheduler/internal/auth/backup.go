package auth

import (
	"strings"

	"github.com/jetjob/jetjob/subjects"
)

// IsAdminEntry reports whether a stored message registers a scheduler's admin token. A backup leaves
// those out: without that scheduler's data folder, nobody could revoke the token.
func IsAdminEntry(subject string) bool {
	return strings.HasPrefix(subject, "$KV."+subjects.TokenBucket+"."+adminKeys)
}
