package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/console"
	"github.com/jetjob/jetjob/scheduler/internal/datadir"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/internal/streams"
)

// SetupLinkFile is where in the data folder each start puts a one-time link, until there is an administrator.
const SetupLinkFile = "setup.link"

// DefaultSessionLifetime is how long a sign-in lasts.
const DefaultSessionLifetime = 24 * time.Hour

// SSOConfig describes an OpenID Connect provider, and what its groups may do.
type SSOConfig = auth.SSOConfig

// AccessConfig says how people reach a scheduler and sign in. Zero values mean the documented defaults.
type AccessConfig struct {
	// PublicURL is the address that people use, with the path prefix if there is one.
	PublicURL string
	// TrustedProxies are those whose X-Forwarded-For is believed.
	TrustedProxies  []netip.Prefix
	SessionLifetime time.Duration
	AuditMaxBytes   int64
	SSO             *SSOConfig
}

var (
	pathPrefix = regexp.MustCompile(`^(/\w[\w.-]*)*$`)
	ownPaths   = regexp.MustCompile(`^/(api|sso|setup|healthz|readyz|metrics|` + strings.Join(console.Sections, "|") + `)(/|$)`)
)

func parsePublicURL(text string) (url.URL, error) {
	public, err := url.Parse(strings.TrimRight(text, "/"))
	switch {
	case err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" ||
		public.User != nil || strings.ContainsAny(text, "?#") || !pathPrefix.MatchString(public.EscapedPath()):
		return url.URL{}, errors.New("--public-url must be an HTTP address with at most a plain path, such as https://ops.example.com/jetjob")
	case ownPaths.MatchString(public.Path):
		return url.URL{}, fmt.Errorf("--public-url cannot have the path %s, which the scheduler uses itself: choose another", public.Path)
	}
	return *public, nil
}

func (a *AccessConfig) check() (err error) {
	if a.SessionLifetime < 0 || a.AuditMaxBytes < 0 {
		return errors.New("--session-lifetime and --audit-max-bytes cannot be negative")
	}
	if a.PublicURL != "" {
		_, err = parsePublicURL(a.PublicURL)
	}
	if err == nil && a.SSO != nil {
		err = a.SSO.Validate()
	}
	return err
}

// openAccess readies sign-in, and the first administrator's link.
func (p *parts) openAccess(ctx context.Context) error {
	config := &p.config.Access
	public, err := parsePublicURL(cmp.Or(config.PublicURL, p.url))
	if err != nil {
		return err
	}
	p.access = service.Access{
		PublicURL: public, TrustedProxies: config.TrustedProxies, SessionLifetime: cmp.Or(config.SessionLifetime, DefaultSessionLifetime), Log: p.config.Log,
	}
	if config.SSO != nil {
		p.access.SSO = auth.NewSSO(*config.SSO, public.String()+api.SSOCallbackPath)
	}
	var first auth.Issued
	err = p.patiently(ctx, func() (err error) {
		p.access.Directory, err = streams.Hedge(ctx, func(ctx context.Context) (*auth.Directory, error) { return auth.OpenDirectory(ctx, p.bus.js) })
		if err == nil {
			first, err = streams.Hedge(ctx, p.access.Directory.FirstLink)
		}
		return err
	})
	if err != nil {
		return err
	}
	path := filepath.Join(p.config.Data, SetupLinkFile)
	if first.Secret != "" {
		p.config.Log.Info("there is no administrator yet: to become one, open the link in this file, or run `jetjob setup` on it", zap.String("file", path))
		return datadir.Write(path, []byte(p.access.Link(first).URL+"\n"))
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// sweepAccess keeps expired sessions from piling up, until ctx ends.
func (p *parts) sweepAccess(ctx context.Context) error {
	for wait := time.Minute; ; wait = time.Hour {
		select {
		case <-ctx.Done():
			return nil
		case now := <-time.After(wait):
			if err := p.access.Directory.Sweep(ctx, now); err != nil && ctx.Err() == nil {
				p.config.Log.Warn("could not remove expired sessions and tokens", zap.Error(err))
			}
		}
	}
}
