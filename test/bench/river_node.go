package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"time"
)

// startNode starts a process that both schedules and works the jobs, as River's do, and logs its fires.
func (r *riverSystem) startNode(ctx context.Context, fires *fireLog) (*os.Process, error) {
	cmd := self(ctx, "-n", strconv.Itoa(fires.jobs), "river-node", r.address)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		for lines := bufio.NewReader(out); ; {
			var job int
			var due, start int64
			if _, err := fmt.Fscanln(lines, &job, &due, &start); err != nil {
				return
			}
			fires.add(job, due, start)
		}
	}()
	return cmd.Process, nil
}

func runAsRiverNode(ctx context.Context, o *options, args []string) error {
	r, err := connectRiver(ctx, args[0])
	if err != nil {
		return err
	}
	if err := r.Work(ctx, func(job int, due time.Time) { fmt.Println(job, due.Unix(), time.Now().UnixNano()) }); err != nil {
		return err
	}
	if err := r.Schedule(ctx, o.size, everySecond); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
