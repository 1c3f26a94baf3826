package xxljob

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

const sealBytes = 9

var errAddress = fmt.Errorf(
	"an executor's address must be like http://10.0.0.5:9999, of at most %d characters, with no user, query or fragment", job.MaxExecutorAddress)

// parseAddress gives an executor's base URL its one spelling, which is also the worker's name.
// The error does not repeat the text, which may hold a password.
func parseAddress(text string) (string, error) {
	address := strings.TrimRight(strings.TrimSpace(text), "/")
	odd := func(r rune) bool { return r <= ' ' || r > '~' || r == '?' || r == '#' }
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.User != nil ||
		len(address) > job.MaxExecutorAddress || strings.ContainsFunc(address, odd) {
		return "", errAddress
	}
	return address, nil
}

// keyOf is what all bridges call an executor. It holds the address, so that a bridge which has just
// started learns the executors from the scheduler. It is sealed, because any worker of the app can
// make the scheduler name a key, and the bridge would send the access token there.
func (a *App) keyOf(address string) string {
	seal := hmac.New(sha256.New, []byte(a.AccessToken))
	seal.Write([]byte(a.Worker.App + " " + address))
	return base64.RawURLEncoding.EncodeToString(append(seal.Sum(nil)[:sealBytes], address...))
}

func (a *App) addressOf(key string) (address string, ok bool) {
	data, err := base64.RawURLEncoding.DecodeString(key)
	if err != nil || len(data) <= sealBytes {
		return "", false
	}
	address = string(data[sealBytes:])
	return address, hmac.Equal([]byte(a.keyOf(address)), []byte(key))
}
