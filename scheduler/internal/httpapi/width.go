package httpapi

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// maxValues is more than a request of real jobs or triggers has room for, at eight bytes a value.
const maxValues = job.MaxRequestBytes / 8

// checkWidth counts before anything is decoded, since "{}," swells a hundredfold in memory. No
// valid list is longer than a batch. It leaves what is not JSON for the decoder to refuse.
func checkWidth(body []byte) error {
	if bytes.Count(body, []byte(",")) < api.MaxBatchLength {
		return nil
	}
	var (
		commas []int  // of each open array and object
		field  []byte // the last string at the top level
		values int
	)
	for i := 0; i < len(body) && len(commas) <= 2*job.MaxValueDepth; i++ {
		switch c := body[i]; {
		case c == '"':
			start := i + 1
			for i++; i < len(body) && body[i] != '"'; i++ {
				if body[i] == '\\' {
					i++
				}
			}
			if len(commas) == 1 {
				field = body[start:min(i, len(body), start+job.MaxNameLength)]
			}
		case c == '[' || c == '{':
			commas = append(commas, 0)
		case len(commas) == 0:
		case c == ']' || c == '}':
			commas = commas[:len(commas)-1]
		case c == ',':
			values++
			if commas[len(commas)-1]++; commas[len(commas)-1] >= api.MaxBatchLength || values > maxValues {
				return &job.FieldError{Field: strings.ToValidUTF8(string(field), "?"), Message: tooWide}
			}
		}
	}
	if len(commas) > 2*job.MaxValueDepth {
		return job.Refuse(job.ErrInvalid, "the body nests more than %d levels deep", job.MaxValueDepth)
	}
	return nil
}

var tooWide = fmt.Sprintf("has too many items: the limit is %d in a list and %d values in all, so send them in parts", api.MaxBatchLength, maxValues)
