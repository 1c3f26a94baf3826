package main

import (
	"context"
	"encoding/json"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/scheduler/jobfile"
)

type fileSchema struct{}

func (fileSchema) Run(p *printer) error {
	schema, err := jobfile.Schema()
	if err != nil {
		return err
	}
	return p.show(schema, func() { p.block("", string(schema)) })
}

type jobSchema struct{ jobArgument }

func (j *jobSchema) Run(ctx context.Context, c *client.Client, p *printer) error {
	found, err := c.ParamSchemas(ctx, j.Job.Ref)
	if err != nil {
		return err
	}
	return p.show(found, func() {
		if len(found.Schemas) == 0 {
			p.note("%s takes any parameters, as far as its live workers tell.", j.Job)
		}
		for _, schema := range found.Schemas {
			text, _ := json.MarshalIndent(schema, "", "  ") // it came as JSON
			p.block("", string(text))
		}
	})
}
