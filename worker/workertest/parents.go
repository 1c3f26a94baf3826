package workertest

import (
	"cmp"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// Parent is a run that the attempt follows.
type Parent struct {
	Job    string     // APP/JOB
	Status job.Status // of the run and each of its shards; default succeeded
	// Outputs has one for each shard. They are encoded by encoding/json.
	Outputs []any
}

// firstParentRun is the id of the first parent. The others follow it.
const firstParentRun = 1001

// addParents puts the parents into a start, and returns their outputs by run.
func (a Attempt) addParents(start *subjects.Start) (outputs map[int64][]subjects.ShardOutput, err error) {
	if start.Item, err = encode("item", a.Item); err != nil {
		return nil, err
	}
	outputs = map[int64][]subjects.ShardOutput{}
	for i, given := range a.Parents {
		parent := job.Parent{Job: given.Job, Run: int64(firstParentRun + i), Status: cmp.Or(given.Status, job.Succeeded)}
		shards := make([]subjects.ShardOutput, len(given.Outputs))
		for shard, value := range given.Outputs {
			shards[shard] = subjects.ShardOutput{Shard: shard, Status: parent.Status}
			if shards[shard].Output, err = encode("output of "+given.Job, value); err != nil {
				return nil, err
			}
		}
		start.Parents, outputs[parent.Run] = append(start.Parents, parent), shards
	}
	return outputs, nil
}
