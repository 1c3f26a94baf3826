package xxljob

import (
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/worker"
)

var glueTypes = map[job.Lang]string{
	job.LangGroovy: "GLUE_GROOVY", job.LangShell: "GLUE_SHELL", job.LangPython: "GLUE_PYTHON", job.LangPython2: "GLUE_PYTHON2",
	job.LangPHP: "GLUE_PHP", job.LangNode: "GLUE_NODEJS", job.LangPowerShell: "GLUE_POWERSHELL",
}

// jobIDOf numbers a job that has no number of its own in the upper half of XXL-JOB's range, far
// from any that an admin gave out.
func jobIDOf(work *subjects.Work) int32 {
	return int32(job.XXLJobNumber(work.XXLJobID, work.UID))
}

func (a *attempt) request() (*runRequest, error) {
	request := &runRequest{
		JobID: a.jobID, LogID: a.run.Fence, LogTime: a.HandedAt.UnixMilli(),
		Handler: a.Handler, Params: job.Bare(a.run.Params), GlueType: "BEAN", Timeout: a.timeoutSeconds(),
		ShardIndex: a.run.Shard.Index, ShardTotal: a.run.Shard.Total,
		// Overlap is the scheduler's matter. This one neither refuses a run nor ends another.
		Block: "SERIAL_EXECUTION",
	}
	switch {
	case a.Action == nil:
	case len(a.Action.Secrets) > 0:
		return nil, worker.Permanent(errors.New("an XXL-JOB executor cannot be given secrets: remove them from the job, or run it on a jetjob-worker"))
	default:
		script := a.Action.Script
		request.Handler, request.GlueType, request.GlueSource = "", glueTypes[script.Lang], script.Source
		// Meant as a time, it is only compared: an executor keeps running the source that first came with it.
		request.GlueVersion = int64(xxhash.Sum64String(script.Source) >> 11)
	}
	return request, nil
}

// timeoutSeconds lets the executor stop the run, whether or not a bridge is up.
func (a *attempt) timeoutSeconds() int32 {
	timeout := a.Timeout.Duration()
	switch {
	case timeout > 0:
		return int32((timeout + time.Second - 1) / time.Second)
	case a.dialect == python: // which takes none for ten minutes
		return int32(job.MaxDuration / time.Second)
	default:
		return 0
	}
}
