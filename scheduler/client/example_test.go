package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// Define a job, trigger it, follow its log and see how it ended.
func Example() {
	ctx := context.Background()
	c, err := client.New(client.Config{URL: os.Getenv("JETJOB_URL"), Token: os.Getenv("JETJOB_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}

	settle := &job.Spec{App: "billing", Name: "settle", Handler: "settle"}
	if _, err := c.Apply(ctx, api.Apply{Jobs: []*job.Spec{settle}}); err != nil {
		log.Fatal(err)
	}

	run, err := c.Trigger(ctx, job.Trigger{
		App: "billing", Job: "settle",
		Params: json.RawMessage(`{"region":"eu"}`),
		Key:    "eu-2030-01-31", // with a key, running this again gives the same run
	})
	if err != nil {
		log.Fatal(err)
	}
	for line, err := range c.Logs(ctx, run.ID, api.LogQuery{Follow: true}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(line.Text)
	}
	if run, err = c.Await(ctx, run.ID); err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Status)
}
