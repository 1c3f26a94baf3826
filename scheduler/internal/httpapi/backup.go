package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"
)

const backupType = "application/zstd"

type backupParams struct {
	Logs bool `query:"logs" default:"true" doc:"Whether it holds the logs of runs."`
}

func (s *server) backupRoute() {
	op := operation("scheduler", "backup", "GET /backup", "Download a backup of the whole installation")
	ok := &huma.Response{
		Description: "A file for `jetjob restore`. If it cannot be finished, the connection is broken off.",
		Content:     map[string]*huma.MediaType{backupType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}
	streamRoute(s, op, ok, func(ctx context.Context, x *exchange, p *backupParams) (func(), error) {
		write, err := s.service.OpenBackup(ctx, x.who, p.Logs)
		return func() {
			x.w.Header().Set("Content-Type", backupType)
			if err := write(impatientWriter{x.w}); err != nil {
				s.log.Warn("a backup was not finished", zap.Error(err))
				_ = http.NewResponseController(x.w).Flush()
				panic(http.ErrAbortHandler) // so that no client takes it for a success
			}
		}, err
	})
}
