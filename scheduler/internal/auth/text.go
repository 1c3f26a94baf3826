package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Kind is what a credential is for. Its text starts with that, so that secret scanners can find it.
type Kind string

// The kinds of credential in a Directory.
const (
	APIToken Kind = "jjt"
	Session  Kind = "jjs"
	link     Kind = "jjl" // sets a password, once
	ssoCode  Kind = "jjc" // gives a program its session, once
)

// worker is the kind that Tokens keeps.
const worker Kind = "jjw"

// The text of a credential is KIND_ID_SECRET, with the last two in base 32.
const idLength, minSecretLength, maxSecretLength = 12, 26, 64

func mint(kind Kind) (id, text string) {
	id = rand.Text()[:idLength]
	return id, string(kind) + "_" + id + "_" + rand.Text()
}

// parse gives no kind for a text of another form.
func parse(text string) (_ Kind, id string) {
	kind, rest, _ := strings.Cut(text, "_")
	id, secret, _ := strings.Cut(rest, "_")
	if !isID(id) || len(secret) < minSecretLength || len(secret) > maxSecretLength || !isBase32(secret) {
		return "", ""
	}
	return Kind(kind), id
}

func isID(text string) bool { return len(text) == idLength && isBase32(text) }

func isBase32(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '2' || r > '7') })
}

// InDirectory reports whether a text has the form of a Directory's credentials.
func InDirectory(text string) bool {
	kind, _ := parse(text)
	return kind == APIToken || kind == Session || kind == link || kind == ssoCode
}

// WorkerTokenID is the part of a worker's token that names it, and is no secret.
func WorkerTokenID(token string) string {
	_, id := parse(token)
	return id
}

// hash needs no salt and no stretching, because a token has 128 random bits.
func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
