package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// SSOConfig describes an OpenID Connect provider, and what its groups may do.
type SSOConfig struct {
	Issuer       string
	ClientID     string
	ClientSecret string // empty for a public client
	// Scopes are asked for besides openid. The default is email, profile and groups.
	Scopes []string
	// GroupsClaim is the ID token's claim that lists groups. The default is groups.
	GroupsClaim string
	Roles       map[string]api.Roles // by group
}

// Validate refuses a configuration that is unsafe, or with which nobody could sign in.
func (c *SSOConfig) Validate() error {
	issuer, err := url.Parse(c.Issuer)
	if err != nil || issuer.Host == "" || issuer.User != nil {
		return errors.New("--oidc-issuer is not a URL: write it like https://id.example.com")
	}
	address, _ := netip.ParseAddr(issuer.Hostname())
	switch local := address.IsLoopback() || issuer.Hostname() == "localhost"; {
	case issuer.Scheme != "https" && (issuer.Scheme != "http" || !local):
		return errors.New("--oidc-issuer must use https, because whoever answers there decides who is an administrator")
	case c.ClientID == "":
		return errors.New("single sign-on needs --oidc-client-id")
	case len(c.Roles) == 0:
		return errors.New("single sign-on needs at least one --oidc-role GROUP=ROLE, or nobody could sign in")
	}
	return nil
}

// SSO signs people in at a provider. It keeps nothing between the two halves of a sign-in, so
// they may reach different schedulers.
type SSO struct {
	config   SSOConfig
	callback string
	client   *http.Client
	provider atomic.Pointer[oidc.Provider]
}

// NewSSO does not call the provider, so that a scheduler starts without it.
func NewSSO(config SSOConfig, callbackURL string) *SSO {
	if len(config.Scopes) == 0 {
		config.Scopes = []string{"email", "profile", "groups"}
	}
	config.GroupsClaim = cmp.Or(config.GroupsClaim, "groups")
	return &SSO{config: config, callback: callbackURL, client: &http.Client{Timeout: 10 * time.Second}}
}

// Handoff names the program, such as the CLI, that a sign-in is for. It is zero for the browser itself.
type Handoff struct {
	Port      uint16 `json:"port,omitempty"` // on loopback
	Challenge string `json:"challenge,omitempty"`
}

// flow is what the browser keeps between the two halves.
type flow struct {
	Handoff
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// Vouched is someone whom the provider has signed in.
type Vouched struct {
	Name, Subject string
	Roles         api.Roles
}

func (s *SSO) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := s.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, s.client), s.config.Issuer); err != nil {
			return nil, nil, job.Refuse(job.ErrUnavailable, "the provider at %s cannot be used: %.200v", s.config.Issuer, err)
		}
		s.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.config.ClientID, ClientSecret: s.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.callback, Scopes: append([]string{oidc.ScopeOpenID}, s.config.Scopes...),
	}, nil
}

// Begin says where to send a browser, and gives it a memo to keep in a cookie until it is back.
func (s *SSO) Begin(ctx context.Context, to Handoff) (location, memo string, err error) {
	_, client, err := s.discover(ctx)
	if err != nil {
		return "", "", err
	}
	f := flow{Handoff: to, State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	data, err := json.Marshal(f)
	return client.AuthCodeURL(f.State, oidc.Nonce(f.Nonce), oauth2.S256ChallengeOption(f.Verifier)), base64.RawURLEncoding.EncodeToString(data), err
}

// Finish checks what a browser has brought back. The Handoff is valid even with an error.
func (s *SSO) Finish(ctx context.Context, memo string, answer url.Values) (Vouched, Handoff, error) {
	var f flow
	data, err := base64.RawURLEncoding.DecodeString(memo)
	if err != nil || json.Unmarshal(data, &f) != nil || !Equal(f.State, answer.Get("state")) {
		return Vouched{}, Handoff{}, job.Refuse(api.ErrUnauthorized, "this sign-in was not begun in this browser, or took too long: begin again")
	}
	if reason := answer.Get("error"); reason != "" {
		return Vouched{}, f.Handoff, job.Refuse(api.ErrUnauthorized, "the provider refused the sign-in: %.60q", reason)
	}
	v, err := s.redeem(oidc.ClientContext(ctx, s.client), &f, answer.Get("code"))
	return v, f.Handoff, err
}

func (s *SSO) redeem(ctx context.Context, f *flow, code string) (Vouched, error) {
	provider, client, err := s.discover(ctx)
	if err != nil {
		return Vouched{}, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(f.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its description is left out, because some providers repeat the client's secret in it.
		return Vouched{}, job.Refuse(api.ErrUnauthorized, "the provider refused to complete the sign-in: %d %.60q", refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return Vouched{}, job.Refuse(job.ErrUnavailable, "the provider did not complete the sign-in: %.200v", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return Vouched{}, job.Refuse(api.ErrUnauthorized, "the provider's ID token is not valid: %.200v", err)
	}
	var claims map[string]json.RawMessage
	if !Equal(f.Nonce, id.Nonce) || id.Subject == "" || id.Claims(&claims) != nil {
		return Vouched{}, job.Refuse(api.ErrUnauthorized, "the provider's ID token is not for this sign-in")
	}
	return s.vouched(id.Issuer, id.Subject, claims), nil
}

var ssoName = regexp.MustCompile(`^[a-z0-9._@+|:=-]{1,124}$`)

func (s *SSO) vouched(issuer, subject string, claims map[string]json.RawMessage) Vouched {
	// A claim that is missing or of another type stays empty.
	text := func(claim string) (value string) {
		_ = json.Unmarshal(claims[claim], &value)
		return value
	}
	v := Vouched{Subject: issuer + " " + subject}
	candidates := []string{text("email"), text("preferred_username"), subject, hash(v.Subject)[:16]}
	if strings.Trim(string(claims["email_verified"]), `"`) == "false" {
		candidates = candidates[1:]
	}
	for _, name := range candidates {
		if name = strings.ToLower(name); ssoName.MatchString(name) {
			v.Name = SSOPrefix + name
			break
		}
	}
	var groups []string
	if json.Unmarshal(claims[s.config.GroupsClaim], &groups) != nil {
		groups = []string{text(s.config.GroupsClaim)}
	}
	for _, group := range groups {
		v.Roles = append(v.Roles, s.config.Roles[group]...)
	}
	v.Roles = v.Roles.Tidy()
	return v
}
