package main

import (
	"context"
	"fmt"

	"github.com/jetjob/jetjob/scheduler/client"
)

type status struct{}

func (*status) Run(ctx context.Context, c *client.Client, p *printer) error {
	s, err := c.Status(ctx)
	if err != nil {
		return err
	}
	err = p.show(s, func() {
		rows := [][]string{{"Scheduler", s.Node}, {"Version", s.Version}, {"Leader", s.Leader}, {"NATS", s.NATSURL}}
		for _, replica := range s.Replicas {
			state := replica.State
			if replica.Lag > 0 {
				state += ", " + counted(int64(replica.Lag), "write") + " to go"
			}
			rows = append(rows, []string{"Replica " + replica.Server, state})
		}
		if s.Ready {
			rows = append(rows, [][]string{
				{"State", "ready"},
				{"Apps", number(s.Apps)},
				{"Jobs", number(s.Jobs)},
				{"Workers", number(s.Workers)},
				{"Waiting", number(s.Waiting)},
				{"Running", number(s.Running)},
				{"History", fmt.Sprintf("%.1f MiB", float64(s.HistoryBytes)/(1<<20))},
				{"Discarded messages", nonZero(s.Discarded)},
			}...)
		}
		for _, calendar := range s.RunningOut {
			rows = append(rows, []string{"Warning", calendar.Warning})
		}
		p.fields(rows)
	})
	if err == nil && !s.Ready {
		return fmt.Errorf("the scheduler is not ready: %s", s.Problem)
	}
	return err
}
