package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// replaceWorkerToken issues the token of dev's worker and revokes that of the last start, however
// that ended. Its id is noted in the data folder, to tell it from tokens that the user has made.
func replaceWorkerToken(ctx context.Context, c *client.Client, data string) (string, error) {
	note := filepath.Join(data, "dev-worker.id")
	last, err := os.ReadFile(note)
	if len(last) > 0 {
		err = c.RevokeWorkerToken(ctx, sampleApp, string(last))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, job.ErrNotFound) {
		return "", err
	}
	credential, err := c.WorkerToken(ctx, sampleApp)
	if err != nil {
		return "", err
	}
	return credential.Token, os.WriteFile(note, []byte(credential.ID), 0o600)
}
