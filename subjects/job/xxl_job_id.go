package job

// MaxExecutorAddress is the longest address of an XXL-JOB executor whose key still fits a worker's id.
const MaxExecutorAddress = 100

// XXLJobNumber is the number by which XXL-JOB's executors and callers know a job or an app: its own
// if it has one, or else one made from its uid in the upper half of their range, far from any that
// an admin gave out.
func XXLJobNumber(own int, uid int64) int {
	const half = 1 << 30
	if own != 0 {
		return own
	}
	return int(half + uid%half)
}
