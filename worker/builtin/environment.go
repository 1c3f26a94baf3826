package builtin

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

// environment is the worker's own without its settings and secrets, and with the attempt's.
func (a *attempt) environment(outputFile, parentsFile string) ([]string, error) {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		// A stale PWD would name the worker's directory, not the program's.
		// The worker's own trace is not the run's.
		return strings.HasPrefix(entry, "TRACEPARENT=") || strings.HasPrefix(entry, "TRACESTATE=") ||
			strings.HasPrefix(strings.ToUpper(entry), "JETJOB_") || a.config.WorkDir != "" && strings.HasPrefix(entry, "PWD=")
	})
	if a.Traceparent != "" {
		env = append(env, "TRACEPARENT="+a.Traceparent)
	}
	for name, value := range a.secrets {
		env = append(env, name+"="+value)
	}
	params, input, item := job.Bare(a.Params), job.Bare(a.Input), job.Bare(a.Item)
	if strings.ContainsRune(params+input+item, 0) {
		return nil, worker.Permanent(errors.New("the parameters, the input or the item have a NUL character, which no program can be given: wrap the string in a JSON object"))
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
		"JETJOB_ITEM="+item,
		"JETJOB_PARENTS_FILE="+parentsFile,
		"JETJOB_IDEMPOTENCY_KEY="+a.IdempotencyKey(),
		"JETJOB_FENCE="+strconv.FormatInt(a.Fence, 10),
		"JETJOB_OUTPUT_FILE="+outputFile,
	), nil
}
