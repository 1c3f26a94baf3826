package diskguard

import (
	"errors"
	"strings"
	"syscall"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Explains reports whether a full disk is why the scheduler stopped, so that it should start again.
func Explains(err error) bool { return errors.Is(err, errReopen) || isFull(err) }

// isFull goes by the words, because the server's errors come as text.
func isFull(err error) bool { return err != nil && saysFull(err.Error()) }

func saysFull(text string) bool {
	return strings.Contains(text, syscall.ENOSPC.Error()) || strings.Contains(text, syscall.EDQUOT.Error())
}

// Listen returns a logger for the NATS server, whose log is the only place where it tells of every
// failed write: its health check knows only of some.
func (g *Guard) Listen(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewTee(core, ear{zapcore.NewNopCore(), g})
	}))
}

// ear hears warnings and errors whatever the level of the log, and writes nothing.
type ear struct {
	zapcore.Core
	guard *Guard
}

func (ear) Enabled(level zapcore.Level) bool    { return level >= zapcore.WarnLevel }
func (e ear) With([]zapcore.Field) zapcore.Core { return e }

func (e ear) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	// The server also logs what clients send, such as a subject that was denied. Those lines name the client.
	if e.Enabled(entry.Level) && saysFull(entry.Message) && !strings.Contains(entry.Message, " - cid:") && !e.guard.failed.Swap(true) {
		e.guard.alarm <- struct{}{} // it has room for this, the only one
	}
	return checked
}
