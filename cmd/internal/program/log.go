package program

import (
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// LogFlags is embedded in the grammar of a command that logs.
type LogFlags struct {
	LogLevel  zapcore.Level `default:"${log_level=info}" placeholder:"LEVEL" help:"The least that is logged: debug, info, warn or error. The default is ${default}."`
	LogFormat string        `default:"text" enum:"text,json" help:"The format of the log on standard error: text or json."`
}

// Logger writes to standard error, unbuffered.
func (f *LogFlags) Logger() *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.TimeKey = "time"
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	config.EncodeDuration = zapcore.StringDurationEncoder
	encoder := zapcore.NewConsoleEncoder(config)
	if f.LogFormat == "json" {
		encoder = zapcore.NewJSONEncoder(config)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), f.LogLevel))
}
