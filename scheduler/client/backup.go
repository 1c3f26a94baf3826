package client

import (
	"context"
	"io"
	"net/http"
	"strconv"
)

// Backup streams a backup of the whole installation to w. After an error, what was written is of no use.
func (c *Client) Backup(ctx context.Context, w io.Writer, withLogs bool) error {
	return c.send(ctx, get(query{"logs": strconv.FormatBool(withLogs)}, "backup"), func(response *http.Response) error {
		// A failure here is not job.ErrUnavailable, or the next address would write after this one.
		_, err := io.Copy(w, response.Body)
		return err
	})
}
