package main

import (
	"context"
	"crypto/x509"
	"errors"
	"net"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

// Explain implements program.Explainer. It adds the mend to errors that any command can meet.
func (g *grammar) Explain(err error) error {
	message := err.Error()
	_, unreachable := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case errors.Is(err, errNoToken):
		message += "\nRun `jetjob login`, or set JETJOB_TOKEN, or pass --token-file DIR/admin.token, where DIR is the scheduler's --data." +
			"\n`jetjob dev` prints its token when it starts."
	case untrusted:
		message += "\nSet JETJOB_CA_FILE or --ca-file to the certificate of the authority that signed the scheduler's."
	case errors.Is(err, client.ErrUnauthorized) && g.bySession:
		message = "your session has ended: sign in again with `jetjob login`"
	case errors.Is(err, client.ErrUnauthorized):
		message = "the scheduler refused the API token, which may have expired, been revoked or be another scheduler's\n" +
			"Put another in JETJOB_TOKEN or --token-file, or unset both and run `jetjob login`."
	case errors.Is(err, client.ErrUnanswered):
		message += "\nCheck before you repeat it. A trigger that has a --key is safe to repeat."
	case unreachable && errors.Is(err, job.ErrUnavailable):
		message += "\nSet JETJOB_URL or --url to its address, or start one: `jetjob dev` is the quickest."
	case errors.Is(err, context.Canceled):
		message = "interrupted; what the scheduler had accepted goes on"
	}
	return errors.New(inert(message, "\n\t"))
}
