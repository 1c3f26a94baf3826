package builtin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/worker"
)

// parentLine is a line of JETJOB_PARENTS_FILE.
type parentLine struct {
	Job string `json:"job"`
	Run int64  `json:"run"`
	subjects.ShardOutput
}

// parentsFile writes the parents' outputs into scratch. There is no such file without parents, or
// in a fan-out, where every shard would fetch the whole list.
func (a *attempt) parentsFile(ctx context.Context, scratch string) (path string, err error) {
	if len(a.Parents) == 0 || a.Item != nil {
		return "", nil
	}
	path = filepath.Join(scratch, "parents.jsonl")
	if err = a.writeParents(ctx, path); errors.Is(err, worker.ErrNoOutputs) {
		// Most programs never read it, and one that does fails by itself.
		a.Log.Warn("JETJOB_PARENTS_FILE does not exist", zap.Error(err))
		return path, os.Remove(path)
	}
	return path, err
}

func (a *attempt) writeParents(ctx context.Context, path string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffer := bufio.NewWriter(file)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	for _, parent := range a.Parents {
		for output, err := range worker.Outputs[json.RawMessage](ctx, a.Info, parent) {
			if err != nil {
				return err
			}
			shard := subjects.ShardOutput{Shard: output.Shard, Status: output.Status, Output: output.Value, Error: output.Error}
			if err := lines.Encode(parentLine{parent.Job, parent.Run, shard}); err != nil {
				return err
			}
		}
	}
	return buffer.Flush()
}

// itemHeader carries the item of a fan-out in a call whose body cannot.
const itemHeader = "Jetjob-Item"

// escapedItem reads the same to decoders of paths and of queries.
func (a *attempt) escapedItem() string {
	return strings.ReplaceAll(url.QueryEscape(string(a.Item)), "+", "%20")
}

// defaultBody is what a call sends if its job gives no body.
func (a *attempt) defaultBody() string {
	switch {
	case a.Item == nil:
		return string(a.Params)
	case len(a.Params) == 0:
		return `{"item":` + string(a.Item) + `}`
	default:
		return `{"item":` + string(a.Item) + `,"params":` + string(a.Params) + `}`
	}
}
