package scheduler

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/internal/xxlapi"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

func (c *Config) checkXXLJob() error {
	if c.XXLJob == (xxlimport.Admin{}) {
		return nil
	}
	if c.XXLJob.Version == 0 || c.XXLJob.Zone == "" {
		return errors.New("--xxl-job-api and --xxl-job-zone go together: give the version and the time zone of the admin that programs have been calling")
	}
	if _, err := xxlimport.Location(c.XXLJob.Zone); err != nil {
		return fmt.Errorf("--xxl-job-zone: %w", err)
	}
	return nil
}

// xxlJobRoutes adds XXL-JOB's endpoints, if they are asked for.
func (c *Config) xxlJobRoutes(svc *service.Service, mux *http.ServeMux) {
	if c.XXLJob.Version != 0 {
		mux.Handle(xxlapi.Prefix+"/", xxlapi.New(svc, c.XXLJob, c.Log))
	}
}
