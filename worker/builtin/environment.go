package builtin

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/worker"
)

// environment is the worker's own without its settings and secrets, and with the attempt's.
func (a *attempt) environment(outputFile string) ([]string, error) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		// A stale PWD would name the worker's directory, not the program's.
		return strings.HasPrefix(strings.ToUpper(entry), "JETJOB_") || a.config.WorkDir != "" && strings.HasPrefix(entry, "PWD=")
	})
	for name, value := range a.secrets {
		env = append(env, name+"="+value)
	}
	params, input := bare(a.Params), bare(a.Input)
	if strings.ContainsRune(params, 0) || strings.ContainsRune(input, 0) {
		return nil, worker.Permanent(errors.New("the parameters or the input have a NUL character, which no program can be given: wrap the string in a JSON object"))
	}
	return append(env,
		"JETJOB_RUN_ID="+strconv.FormatInt(a.ID, 10),
		"JETJOB_JOB="+a.App+"/"+a.Job,
		"JETJOB_SCHEDULED_AT="+a.ScheduledAt.Format(time.RFC3339Nano),
		"JETJOB_ATTEMPT="+strconv.Itoa(a.Attempt),
		"JETJOB_SHARD_INDEX="+strconv.Itoa(a.Shard.Index),
		"JETJOB_SHARD_TOTAL="+strconv.Itoa(a.Shard.Total),
		"JETJOB_PARAMS="+params,
		"JETJOB_INPUT="+input,
		"JETJOB_IDEMPOTENCY_KEY="+a.IdempotencyKey(),
		"JETJOB_FENCE="+strconv.FormatInt(a.Fence, 10),
		"JETJOB_OUTPUT_FILE="+outputFile,
	), nil
}

// bare gives a JSON string without its quotes, null as nothing, and any other value as JSON.
func bare(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
