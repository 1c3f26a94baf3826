package runlog

import (
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// A line has its own time and level, so its text is only the message and the fields.
var encoder = zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
	NameKey: "logger", MessageKey: "message", StacktraceKey: "stack", ConsoleSeparator: " ",
	EncodeTime: zapcore.RFC3339NanoTimeEncoder, EncodeDuration: zapcore.StringDurationEncoder,
})

// One handler's Fatal must not end the attempts of others.
var template = zap.New(zapcore.NewNopCore(), zap.WithFatalHook(zapcore.WriteThenPanic))

// Logger writes to the log at every level.
func (l *Log) Logger() *zap.Logger {
	return template.WithOptions(zap.WrapCore(func(zapcore.Core) zapcore.Core { return &l.core }))
}

type core struct {
	log     *Log
	encoder zapcore.Encoder
}

func (*core) Enabled(zapcore.Level) bool { return true }
func (*core) Sync() error                { return nil }

func (c *core) With(fields []zapcore.Field) zapcore.Core {
	with := &core{log: c.log, encoder: c.encoder.Clone()}
	for _, field := range fields {
		field.AddTo(with.encoder)
	}
	return with
}

func (c *core) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return checked.AddCore(entry, c)
}

func (c *core) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	text, err := c.encoder.EncodeEntry(entry, fields)
	if err != nil {
		return err
	}
	defer text.Free()
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	c.log.addLines(entry.Level.String(), text.Bytes())
	return nil
}
