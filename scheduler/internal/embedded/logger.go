package embedded

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

// logger passes the server's log to zap. Notices tell that all is well, so they are for debugging.
type logger struct {
	*zap.SugaredLogger

	refusals sync.Map // of *rate.Sometimes, by kind

	mu      sync.Mutex
	running bool
	fatal   error
}

func newLogger(log *zap.Logger) *logger {
	// A stack would show this adapter, not the cause.
	return &logger{SugaredLogger: log.Named("nats").WithOptions(zap.WithCaller(false), zap.AddStacktrace(zap.FatalLevel)).Sugar()}
}

func (l *logger) Noticef(format string, args ...any) { l.Debugf(format, args...) }
func (l *logger) Tracef(string, ...any)              {}

// routine holds the warnings that every start or stop of a cluster's member brings.
var routine = regexp.MustCompile(`^(Waiting for routing|JetStream has not established contact|Metalayer blocking snapshot|Failed to install snapshot .* store is closed)`)

func (l *logger) Warnf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); routine.MatchString(message) {
		l.Debug(message)
	} else {
		l.Warn(message)
	}
}

// refusal matches what a client or another member can make the server say at will.
var refusal = regexp.MustCompile(`authentication error|Authentication Timeout|(Publish|Subscription|Reply) Violation|TLS (route )?handshake error|parser ERROR|maximum (payload|control line) exceeded`)

// Errorf makes a warning of a refusal, which is no fault of the server's. It is routine that
// a member does not know the accounts of another, and the scheduler reports members that are away.
func (l *logger) Errorf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	switch kind := refusal.FindString(message); {
	case strings.Contains(message, errOutnumbered.Error()):
		l.seldom("outnumbered", errOutnumbered.Error())
	case strings.Contains(kind, "route") && strings.Contains(message, "certificate"):
		l.seldom("secret", "no route to a member of the cluster: check that all have the same secret, and that at most one has lost its data: "+message)
	case strings.Contains(kind, "parser"):
		l.seldom(kind, "a client does not speak the NATS protocol") // the message quotes what it sent
	case kind != "":
		l.seldom(kind, message)
	case strings.Contains(message, "Unknown account"), strings.Contains(message, "Error trying to connect to route"):
		l.Debug(message)
	default:
		l.Error(message)
	}
}

// seldom warns of each kind once a minute, because whoever is refused tries again several times a second.
func (l *logger) seldom(kind, message string) {
	limit, _ := l.refusals.LoadOrStore(kind, &rate.Sometimes{Interval: time.Minute})
	log := l.Debug
	limit.(*rate.Sometimes).Do(func() { log = l.Warn })
	log(message)
}

// Fatalf never ends the process. During the start it is how the server says that it failed.
func (l *logger) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running {
		l.Errorf(format, args...)
	} else if l.fatal == nil {
		l.fatal = fmt.Errorf(format, args...)
	}
}

// started returns what the start failed of, if anything.
func (l *logger) started() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running = true
	return l.fatal
}
