package jobfile_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/jobfile"
)

func TestSchemaAgreesWithRead(t *testing.T) {
	text, err := jobfile.Schema()
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	assert.Contains(t, schema.Defs["job"].Properties["schedule"].Properties["zone"].Description, "IANA")
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	validate := func(file []byte) (faults error) {
		for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
			var document any
			err := decoder.Decode(&document)
			if errors.Is(err, io.EOF) {
				return faults
			}
			require.NoError(t, err)
			faults = errors.Join(faults, resolved.Validate(document))
		}
	}

	examples, err := filepath.Glob("../../docs/examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, path := range append(examples, "testdata/jobs.yaml", "../../cmd/jetjob/samples.yaml") {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, validate(file), path)
	}
	for file, valid := range map[string]bool{
		`[{calendar: cn, exclude: [2030-01-01]}, {app: a, name: 2030, command: [sleep, 1]}]`: true,
		`{app: a, settings: {title: Shop}}`:                                                  true,
		`{app: a, handler: h}`:                                                               false,
		`{app: a, name: j, handler: h, timeout: 10}`:                                         false,
		`{app: a, name: j, handler: h, overlap: never}`:                                      false,
		`{app: a, name: j, handler: h, retry: {times: 3}}`:                                   false,
	} {
		_, err := jobfile.Read("jobs.yaml", bytes.NewReader([]byte(file)))
		assert.Equal(t, valid, err == nil, "%s: %v", file, err)
		assert.Equal(t, valid, validate([]byte(file)) == nil, file)
	}
}
