package embedded

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/jetjob/jetjob/subjects"
)

const (
	// What may wait in a lane. More is dropped, and its workers send it again.
	queueBytes    = 32 << 20
	queueMessages = 16 << 10

	// A lane's pace, in bytes a second. Heartbeats get less, because the leader keeps them in memory.
	pace          = 64 << 20
	heartbeatPace = 4 << 20
	paceBurst     = 8 << 20
	paceOverhead  = 4 << 10 // what a message counts besides its data

	// windowBytes is how much of a lane a stream may have before it, and so ahead of another app's message.
	windowBytes    = 4 << 20
	windowOverhead = 64 << 10
	// answerWait is how long a message that went astray keeps its place in the window.
	answerWait = 3 * time.Second

	// maxAddress bounds a subject with its reply. NATS closes a connection that passes on a very long one.
	maxAddress = 1 << 10

	kvOperationHeader = "KV-Operation"
	tryAgain          = `{"error":{"code":503,"description":"it is starting, or electing a leader"}}`
)

// lane passes on one kind of message of one app, in order. The stream's own answer goes back to the worker.
type lane struct {
	scheduler, workers *nats.Conn
	// answers is followed by a ticket's number and the subject on which the worker waits. Claims have none.
	answers string
	pace    *rate.Limiter
	window  *semaphore.Weighted

	mu      sync.Mutex
	issued  uint64
	tickets map[string]ticket
}

// ticket is a message's place in the window.
type ticket struct {
	reply  string
	weight int64
	expiry *time.Timer
}

func newLane(scheduler, workers *nats.Conn, app, subject string) *lane {
	l := &lane{
		scheduler: scheduler, workers: workers, answers: scheduler.NewInbox() + ".",
		pace: rate.NewLimiter(pace, paceBurst), window: semaphore.NewWeighted(windowBytes), tickets: map[string]ticket{},
	}
	switch subject {
	case subjects.Claims(app, subjects.Any):
		l.answers = ""
	case subjects.Heartbeats(app, subjects.Any):
		l.pace.SetLimit(heartbeatPace)
	}
	return l
}

func (l *lane) open(ctx context.Context, subject string) error {
	if l.answers != "" {
		if _, err := l.scheduler.Subscribe(l.answers+">", l.answer); err != nil {
			return err
		}
	}
	queue, err := l.workers.Subscribe(subject, func(msg *nats.Msg) { l.pass(ctx, msg) })
	if err != nil {
		return err
	}
	return queue.SetPendingLimits(queueMessages, queueBytes)
}

func (l *lane) pass(ctx context.Context, msg *nats.Msg) {
	if len(msg.Subject)+len(msg.Reply) > maxAddress || !server.IsValidPublishSubject(msg.Subject) ||
		l.pace.WaitN(ctx, len(msg.Data)+paceOverhead) != nil {
		return
	}
	clean := &nats.Msg{Subject: msg.Subject, Data: msg.Data}
	if strings.HasPrefix(msg.Subject, "$KV.") && msg.Header.Get(kvOperationHeader) == "DEL" {
		clean.Header = nats.Header{kvOperationHeader: {"DEL"}}
	}
	if l.answers != "" {
		weight := int64(len(msg.Data) + windowOverhead)
		if l.window.Acquire(ctx, weight) != nil {
			return
		}
		reply := msg.Reply
		if !server.IsValidPublishSubject(reply) {
			reply = "-"
		}
		clean.Reply = l.answers + l.issue(reply, weight) + "." + reply
	}
	_ = l.scheduler.PublishMsg(clean) // as if lost on the way, which a worker must expect
}

func (l *lane) issue(reply string, weight int64) (number string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.issued++
	number = strconv.FormatUint(l.issued, 36)
	l.tickets[number] = ticket{reply: reply, weight: weight, expiry: time.AfterFunc(answerWait, func() { l.redeem(number) })}
	return number
}

func (l *lane) redeem(number string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t, ok := l.tickets[number]; ok {
		l.release(number, t)
	}
}

func (l *lane) release(number string, t ticket) {
	delete(l.tickets, number)
	t.expiry.Stop()
	l.window.Release(t.weight)
}

func (l *lane) answer(msg *nats.Msg) {
	number, reply, _ := strings.Cut(strings.TrimPrefix(msg.Subject, l.answers), ".")
	l.redeem(number)
	if len(msg.Data) == 0 { // no responders
		msg.Data = []byte(tryAgain)
	}
	l.tell(reply, msg.Data)
}

// giveUp has the workers send again whatever has had no answer.
func (l *lane) giveUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for number, t := range l.tickets {
		l.release(number, t)
		l.tell(t.reply, []byte(tryAgain))
	}
}

func (l *lane) tell(reply string, answer []byte) {
	if strings.HasPrefix(reply, nats.InboxPrefix) {
		_ = l.workers.Publish(reply, answer) // the worker asks again
	}
}
