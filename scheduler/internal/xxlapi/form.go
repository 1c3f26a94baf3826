package xxlapi

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// maxFormBytes has room for the largest script, percent-encoded.
const maxFormBytes = 4 * job.MaxScriptBytes

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(maxFormBytes)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return job.Refuse(job.ErrInvalid, "the form cannot be read, or is over %d MiB", maxFormBytes>>20)
	}
	return nil
}

// text reads a parameter by any of the names that it has had.
func (c *call) text(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, c.form.Get(name))
	}
	return value
}

func (c *call) wrong(name, message string) {
	if c.fault == nil {
		c.fault = &job.FieldError{Field: name, Message: message}
	}
}

func (c *call) required(names ...string) string {
	value := c.text(names...)
	if strings.TrimSpace(value) == "" {
		c.wrong(names[0], "is required")
	}
	return value
}

func (c *call) number(byDefault int, names ...string) int {
	text := strings.TrimSpace(c.text(names...))
	if text == "" {
		return byDefault
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		c.wrong(names[0], "must be a whole number")
	}
	return int(n)
}
