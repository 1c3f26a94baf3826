package xxljob

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/worker"
)

// What the zero values of a Config stand for.
const (
	DefaultSlots = 256
	// DefaultLostAfter outlasts the 30 s after which a Java executor sends a callback again.
	DefaultLostAfter = 45 * time.Second
)

// MaxSlots keeps the list of an executor's attempts within one message.
const MaxSlots = 1024

// Config describes a bridge. Only Apps is required.
type Config struct {
	Apps []App
	// AllowScripts lets jobs send scripts to Java executors, which XXL-JOB calls GLUE.
	AllowScripts bool
	// LostAfter is how long an executor may be unreachable, or be idle with a result owing, before
	// its attempts are lost.
	LostAfter time.Duration
	// Logger takes the bridge's own messages. Default: none are kept.
	Logger *zap.Logger
}

// App is an app whose executors the bridge serves.
type App struct {
	// Worker says how to reach NATS as a worker of the app. Its Labels and Slots are each executor's.
	Worker worker.Config
	// Name is what its executors call the app. Default: Worker.App.
	Name string
	// AccessToken is the one that its executors have. Apps may share one.
	AccessToken string
	// Executors lists addresses. With any, the app's registrations are ignored.
	Executors []string
}

// wellKnownTokens are XXL-JOB's shipped secrets, and what people type in their place.
var wellKnownTokens = []string{
	"default_token", "default-token", "default", "token", "accesstoken", "access_token", "xxl-job", "xxl_job", "xxljob",
	"123456", "12345678", "admin", "password", "secret", "changeme", "test", "null",
}

func (c *Config) complete() error {
	c.LostAfter = cmp.Or(c.LostAfter, DefaultLostAfter)
	c.Logger = cmp.Or(c.Logger, zap.NewNop())
	switch {
	case len(c.Apps) == 0:
		return errors.New("the bridge needs at least one app")
	case c.LostAfter < time.Second:
		return errors.New("the time after which an attempt is lost must be at least 1s")
	}
	c.Apps = slices.Clone(c.Apps)
	for i := range c.Apps {
		a := &c.Apps[i]
		a.Name, a.Worker.Slots, a.Worker.Logger = cmp.Or(a.Name, a.Worker.App), cmp.Or(a.Worker.Slots, DefaultSlots), c.Logger
		err := a.check()
		if slices.ContainsFunc(c.Apps[:i], func(other App) bool { return other.Name == a.Name || other.Worker.App == a.Worker.App }) {
			err = errors.New("it, or the name that its executors use, is given twice")
		}
		if err != nil {
			return fmt.Errorf("app %q: %w", a.Worker.App, err)
		}
	}
	return nil
}

func (a *App) check() error {
	switch {
	case a.AccessToken == "":
		return errors.New("an access token is required: give the bridge the one that the executors have, and give them one if they have none")
	case slices.Contains(wellKnownTokens, strings.ToLower(a.AccessToken)):
		return errors.New("the access token is a well-known one, with which anyone could pose as an executor: give the executors and the bridge a random one")
	case strings.ContainsFunc(a.AccessToken+a.Name, unicode.IsControl):
		return errors.New("the access token or the executors' name for the app has a control character")
	case a.Worker.Slots > MaxSlots:
		return fmt.Errorf("an executor has at most %d slots", MaxSlots)
	}
	for _, address := range a.Executors {
		if _, err := parseAddress(address); err != nil {
			return err
		}
	}
	return nil
}

// poll is how often the bridge asks an executor how it and its attempts are doing.
func (c *Config) poll() time.Duration { return min(c.LostAfter/20, 2*time.Second) }

// digest stands for a token, so that comparing takes the same time whatever its length.
type digest [sha256.Size]byte

func digestOf(token string) digest { return sha256.Sum256([]byte(token)) }

func (d digest) equal(other digest) bool { return subtle.ConstantTimeCompare(d[:], other[:]) == 1 }
