package core

import "github.com/jetjob/jetjob/subjects/job"

func alertsSize(a *job.Alerts) int {
	if a == nil {
		return 0
	}
	return 2*sizeOfFields + textSize(a.Channels...) + textSize(a.Email...)
}
