package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"
)

const backupType = "application/zstd"

type backupParams struct {
	Logs bool `query:"logs" default:"true" doc:"Whether it holds the logs of runs."`
}

func (s *server) backupRoute() {
	op := operation("scheduler", "backup", "GET /backup", "Download a backup of the whole installation")
	op.Responses = map[string]*huma.Response{
		"200": {
			Description: "A file for `jetjob restore`. If it cannot be finished, the connection is broken off.",
			Content:     map[string]*huma.MediaType{backupType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
		},
		"default": {Description: "Error", Content: s.content(problemType, reflect.TypeFor[problem]())},
	}
	huma.Register(s.api, op, func(ctx context.Context, p *backupParams) (*huma.StreamResponse, error) {
		x := exchangeOf(ctx)
		write, err := s.service.OpenBackup(ctx, x.who, p.Logs)
		if err != nil {
			return nil, (*problem)(s.problemOf(op.OperationID, err))
		}
		return &huma.StreamResponse{Body: func(huma.Context) {
			x.w.Header().Set("Content-Type", backupType)
			if err := write(impatientWriter{x.w}); err != nil {
				s.log.Warn("a backup was not finished", zap.Error(err))
				_ = http.NewResponseController(x.w).Flush()
				panic(http.ErrAbortHandler) // so that no client takes it for a success
			}
		}}, nil
	})
}

// impatientWriter gives up on a reader who has stopped reading.
type impatientWriter struct{ w http.ResponseWriter }

func (i impatientWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(i.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // only a recorder has no deadlines
	return i.w.Write(data)
}
