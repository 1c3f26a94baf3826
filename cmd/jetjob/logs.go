package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

type runLogs struct {
	runArgument
	Follow  bool `short:"f" help:"Go on until the run has ended."`
	Shard   *int `placeholder:"N" help:"Only this shard, from 0."`
	Attempt int  `placeholder:"N" help:"Only this attempt, from 1."`
}

func (r *runLogs) Run(ctx context.Context, c *client.Client, p *printer) error {
	run, err := c.Run(ctx, int64(r.ID))
	if err != nil {
		return err
	}
	lines := c.Logs(ctx, run.ID, api.LogQuery{Shard: r.Shard, Attempt: r.Attempt, Follow: r.Follow})
	if p.json {
		return p.logArray(lines)
	}
	return p.log(lines, run.Shards > 0)
}

// Programs colour their output, and spelling those codes out would bury the text.
var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func (p *printer) log(lines iter.Seq2[job.LogLine, error], sharded bool) error {
	var attempt int64
	for line, err := range lines {
		if err != nil {
			return err
		}
		if line.Attempt != attempt && (sharded || attempt != 0 || line.Number > 1) {
			sharded = sharded || line.Shard > 0
			p.line("== %s", attemptName(sharded, line.Shard, line.Number))
		}
		attempt = line.Attempt
		for text := range strings.SplitSeq(colour.ReplaceAllString(line.Text, ""), "\n") {
			p.line("%s %-6s %s", formatTime(line.At, "15:04:05.000"), line.Level, text)
		}
	}
	return nil
}

// logArray writes one array as the lines come, and closes it even if the log breaks off.
func (p *printer) logArray(lines iter.Seq2[job.LogLine, error]) error {
	fmt.Fprint(p.out, "[")
	defer fmt.Fprintln(p.out, "\n]")
	separator := ""
	for line, err := range lines {
		text, encodeErr := subjects.Marshal(line)
		if err := errors.Join(err, encodeErr); err != nil {
			return err
		}
		fmt.Fprintf(p.out, "%s\n  %s", separator, text)
		separator = ","
	}
	return nil
}
