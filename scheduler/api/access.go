package api

import (
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

// Limits on people and their credentials.
const (
	MinPasswordLength = 12 // characters
	MaxPasswordBytes  = 1024
	MaxTokensPerUser  = 1000

	DefaultTokenLifetime = 30 * 24 * time.Hour
	MaxTokenLifetime     = 366 * 24 * time.Hour
	// MaxSSOTokenLifetime is shorter, because a user's groups are known only as of their last sign-in.
	MaxSSOTokenLifetime = DefaultTokenLifetime
	LinkLifetime        = 24 * time.Hour
)

// The paths outside Prefix that browsers visit.
const (
	SignInPath      = "/signin"
	SetupPath       = "/setup"
	SSOStartPath    = "/sso/start"
	SSOCallbackPath = "/sso/callback"
)

// User is a person who can sign in.
type User struct {
	Name        string    `json:"name" doc:"Starts with sso: for a user of single sign-on."`
	Roles       Roles     `json:"roles"`
	Disabled    bool      `json:"disabled"`
	HasPassword bool      `json:"has_password"`
	CreatedAt   time.Time `json:"created_at"`
}

// NewUser adds a user, who chooses a password through a one-time link.
type NewUser struct {
	Name  string `json:"name" doc:"Lower-case letters, digits and . _ - + @."`
	Roles Roles  `json:"roles" doc:"Each is admin, APP:viewer, APP:operator or APP:editor, where APP may be *."`
}

// UserChange changes what it names, and keeps the rest.
type UserChange struct {
	Roles    *Roles `json:"roles,omitempty" doc:"Replaces the user's roles."`
	Disabled *bool  `json:"disabled,omitempty" doc:"A disabled user cannot sign in, and their tokens are refused."`
}

// Link lets whoever holds it choose a user's password, once.
type Link struct {
	User      string    `json:"user"`
	URL       string    `json:"url" doc:"It is shown only this once. Its secret follows the #."`
	ExpiresAt time.Time `json:"expires_at"`
}

// Setup uses a Link.
type Setup struct {
	Secret   string `json:"secret" doc:"What follows the # in the link."`
	User     string `json:"user,omitempty" doc:"The name of the first administrator. Other links know their user."`
	Password string `json:"password"`
}

// SignIn asks for a Session.
type SignIn struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

// SignInMethods says how people sign in, besides with a password.
type SignInMethods struct {
	SSOURL string `json:"sso_url,omitempty" doc:"Where a browser begins single sign-on, if that is set up."`
}

// SSOCode turns a single sign-on that a program began into a Session.
type SSOCode struct {
	Code     string `json:"code" doc:"What the browser brought to the program's port."`
	Verifier string `json:"verifier" doc:"That of the challenge, as in PKCE with S256."`
}

// PasswordChange changes the caller's own password, and ends all their sessions.
type PasswordChange struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Session is a sign-in that every scheduler accepts.
type Session struct {
	User      string    `json:"user"`
	Token     string    `json:"token" doc:"It is shown only this once."`
	ExpiresAt time.Time `json:"expires_at"`
}

// Caller is who makes a request.
type Caller struct {
	Name       string    `json:"name"`
	Roles      Roles     `json:"roles"`
	Credential string    `json:"credential,omitempty" doc:"The id of the session or the token."`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
}

// NewToken asks for an API token.
type NewToken struct {
	Name     string       `json:"name" doc:"What it is for: letters, digits, - and _."`
	Roles    Roles        `json:"roles" doc:"At most those of the caller."`
	Lifetime job.Duration `json:"lifetime,omitempty" doc:"Default 720h, at most 8784h."`
}

// Token is an API token. It can do what both its roles and its owner's present roles allow.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Owner     string    `json:"owner"`
	Roles     Roles     `json:"roles"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// IssuedToken is a new Token with its secret.
type IssuedToken struct {
	Token
	Secret string `json:"token" doc:"It is shown only this once."`
}

// WorkerCredential is a WorkerToken that has been issued, without its secret.
type WorkerCredential struct {
	ID       string    `json:"id" doc:"The part of the token after jjw_."`
	App      string    `json:"app"`
	IssuedBy string    `json:"issued_by"`
	IssuedAt time.Time `json:"issued_at"`
}
