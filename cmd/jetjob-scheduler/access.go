package main

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
)

// AccessFlags say how people reach the scheduler and sign in.
type AccessFlags struct {
	PublicURL       string        `group:"Access" placeholder:"URL" help:"The address that people use, if a proxy stands in between. It may have a path."`
	TrustedProxy    []network     `group:"Access" placeholder:"CIDR" help:"Believe the X-Forwarded-For of these addresses or networks."`
	SessionLifetime time.Duration `group:"Access" default:"24h" help:"How long a sign-in lasts."`
	AuditMaxBytes   size          `group:"Access" default:"1GiB" help:"How much disk the audit trail may take."`

	Issuer           string      `name:"oidc-issuer" group:"Single sign-on" placeholder:"URL" help:"The OpenID Connect provider."`
	ClientID         string      `name:"oidc-client-id" group:"Single sign-on" placeholder:"ID" help:"The scheduler's name there."`
	ClientSecretFile string      `name:"oidc-client-secret-file" group:"Single sign-on" placeholder:"FILE" help:"A file with its secret, in place of JETJOB_OIDC_CLIENT_SECRET."`
	Scopes           []string    `name:"oidc-scopes" group:"Single sign-on" default:"email,profile,groups" help:"What to ask for besides openid."`
	GroupsClaim      string      `name:"oidc-groups-claim" group:"Single sign-on" default:"groups" help:"The claim of the ID token that lists a user's groups."`
	Roles            []groupRole `name:"oidc-role" group:"Single sign-on" sep:";" placeholder:"GROUP=ROLE" help:"Give a group a role, as in sre=admin or payments=billing:editor. Repeat it, or put ; between them."`
}

func (f *AccessFlags) access() (config scheduler.AccessConfig, err error) {
	config = scheduler.AccessConfig{PublicURL: f.PublicURL, SessionLifetime: f.SessionLifetime, AuditMaxBytes: int64(f.AuditMaxBytes)}
	for _, proxy := range f.TrustedProxy {
		config.TrustedProxies = append(config.TrustedProxies, proxy.Prefix)
	}
	if f.Issuer == "" && f.ClientID == "" && len(f.Roles) == 0 {
		return config, nil
	}
	config.SSO = &scheduler.SSOConfig{Issuer: f.Issuer, ClientID: f.ClientID, Scopes: f.Scopes, GroupsClaim: f.GroupsClaim, Roles: map[string]api.Roles{}}
	for _, r := range f.Roles {
		config.SSO.Roles[r.group] = append(config.SSO.Roles[r.group], r.grant)
	}
	config.SSO.ClientSecret, err = program.Password("--oidc-client-secret-file", f.ClientSecretFile, "JETJOB_OIDC_CLIENT_SECRET")
	return config, err
}

// network is an address or a range of them.
type network struct{ netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return fmt.Errorf("%q is not an address or a network: write one such as 10.0.0.5 or 10.0.0.0/24", text)
	}
	return nil
}

type groupRole struct {
	group string
	grant api.Grant
}

// UnmarshalText cuts at the last =, because a directory's groups have names such as cn=sre,ou=teams.
func (r *groupRole) UnmarshalText(text []byte) error {
	at := strings.LastIndexByte(string(text), '=')
	if at < 1 {
		return errors.New("write GROUP=ROLE, as in payments=billing:editor")
	}
	r.group = string(text[:at])
	return r.grant.UnmarshalText(text[at+1:])
}
