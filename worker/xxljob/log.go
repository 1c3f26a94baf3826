package xxljob

import (
	"context"
	"io"
	"strings"

	"go.uber.org/zap"
)

// maxPages bounds one reading, as an executor may make up a new page for every request.
const maxPages = 1000

// copyLog copies what the executor's log has gained.
func (a *attempt) copyLog(ctx context.Context) error {
	at := a.HandedAt.UnixMilli()
	for range maxPages {
		from := a.copied + 1
		page, err := a.executor.client.log(ctx, logRequest{LogID: a.run.Fence, LogTime: at, LogTimeIn35: at, From: from})
		if err != nil {
			return err
		}
		// For a log that it does not have, Python sends a complaint as if it were the next line.
		if unknown := a.dialect == python && page.To == from && !page.End; page.To < from || unknown {
			break
		}
		a.copied = page.To
		if a.dialect == java {
			page.Text = strings.ReplaceAll(page.Text, "<br>", "\n")
		}
		if page.Text != "" {
			_, _ = io.WriteString(a.run.Stdout(), strings.TrimSuffix(page.Text, "\n")+"\n") // never fails
		}
		if page.End || a.dialect == java || a.executor.app.ctx.Err() != nil { // Java sends all that it has
			break
		}
	}
	return nil //nolint:nilerr // a bridge that is stopping has copied what it can
}

func (a *attempt) copyRestOfLog() {
	if err := a.copyLog(context.WithoutCancel(a.Followed)); err != nil {
		a.run.Log.Warn("the rest of the log could not be read from the executor", zap.Error(err))
	}
}
