package params_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/subjects/params"
)

type left struct {
	Shared, Tie int
	Promoted    bool
	Won         int
}

type right struct {
	Tie    string
	Winner string `json:"Won"`
}

// plain has the types for which a check gives just what encoding/json does.
type plain struct {
	left
	right
	Shared  string
	Small   int8
	Big     int64
	Count   uint16
	Huge    uint64
	Ratio   *float64
	At      time.Time
	List    []int32
	ByName  map[string]*left
	Raw     json.RawMessage
	Any     any
	Ignored int `json:"-"`
}

// subtle has those for which it may accept more.
type subtle struct {
	plain
	Quoted int `json:",string"`
	Bytes  []byte
	Pair   [1]int
	Addr   netip.Addr
	Number json.Number
	ByID   map[int]string
	Next   *subtle
	Named  struct{ time.Time }
}

var (
	names = strings.Fields(`Shared Tie Promoted Won Small small SMALL \u0053mall Big Count Huge Ratio At List ByName Raw Any Ignored - other a\"b
		Quoted Bytes Pair Addr Number ByID Next Named 1`)
	words = strings.Fields(`null true false 0 -0 1 -1 127 128 -128 -129 65535 65536 1.0 1e2 0.5 9223372036854775807 9223372036854775808 -9223372036854775809
		18446744073709551615 18446744073709551616 "" "7" "x\"}\\" "AAAA" "10.0.0.1" "2030-01-31T02:00:00Z" "2030-01-31"`)
)

func value(random *rand.Rand, depth int) string {
	kind := random.IntN(4)
	if depth == 3 || depth > 0 && kind > 1 {
		return words[random.IntN(len(words))]
	}
	members := make([]string, random.IntN(3))
	for i := range members {
		if members[i] = value(random, depth+1); kind != 0 {
			members[i] = `"` + names[random.IntN(len(names))] + `" : ` + members[i]
		}
	}
	if kind == 0 {
		return "[" + strings.Join(members, ",") + "]"
	}
	return "{" + strings.Join(members, ", ") + " }"
}

func published[P any](t testing.TB) (*params.Schema, []byte) {
	text, err := json.Marshal(params.For(reflect.TypeFor[P]()))
	require.NoError(t, err)
	return params.Parse(text), text
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	exact, _ := published[plain](t)
	lenient, text := published[subtle](t)
	var standard jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &standard))
	validator, err := standard.Resolve(nil)
	require.NoError(t, err)

	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 30_000 {
		data := []byte(value(random, 0))
		want, got := json.Unmarshal(data, new(plain)), exact.Check(data)
		require.Equal(t, want == nil, got == nil, "%s: encoding/json says %v, and the check %v", data, want, got)
		if json.Unmarshal(data, new(subtle)) == nil {
			accepted++
			require.NoError(t, lenient.Check(data), "%s", data)
			var decoded any
			require.NoError(t, json.Unmarshal(data, &decoded))
			require.NoError(t, validator.Validate(decoded), "%s", data)
		}
	}
	assert.InDelta(t, 15_000, accepted, 10_000)
}

type order struct {
	Region string `json:"region" required:"true" doc:"Where."`
	Limit  uint8  `json:"limit"`
	Dry    bool   `json:"dry"`
	Items  []struct {
		Count int `json:"count"`
	} `json:"items"`
}

func TestRefusalsNameTheField(t *testing.T) {
	schema, _ := published[order](t)
	assert.Equal(t, "Where.", schema.Properties["region"].Description)
	for given, want := range map[string]string{
		``:                            "params.region: is missing, and the handler requires it",
		`{"limit":1}`:                 "params.region: is missing, and the handler requires it",
		`{"region":null}`:             "params.region: the handler takes a value of type string, not null",
		`"secret"`:                    "params: the handler takes a value of type object, not this string",
		`{"REGION":"eu","limit":256}`: "params.limit: the handler takes an integer from 0 to 255, not 256",
		`{"region":"eu","items":[{},{"count":1.0}]}`: "params.items[1].count: the handler takes an integer, with no point or exponent, not 1.0",
	} {
		require.EqualError(t, schema.Check([]byte(given)), want)
	}
	assert.Nil(t, params.For(reflect.TypeFor[json.RawMessage]()))
	assert.NoError(t, params.Parse([]byte(`{"items":true}`)).Check([]byte(`1`)))
}

func TestCutInputEnds(t *testing.T) {
	schema, _ := published[order](t)
	whole := `{"region":"e\"u","items":[{"count":1}],"x":[{"y":2}],"limit":3}`
	for i := range whole {
		assert.NotPanics(t, func() { _ = schema.Check([]byte(whole[:i])) }, fmt.Sprint(i))
	}
}

var flat = []byte(`{"region":"eu-west","limit":100,"dry":true}`)

func TestAcceptingAllocatesNothing(t *testing.T) {
	schema, _ := published[order](t)
	require.NoError(t, schema.Check(flat))
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = schema.Check(flat) }))
}

func BenchmarkCheck(b *testing.B) {
	schema, _ := published[order](b)
	for b.Loop() {
		_ = schema.Check(flat)
	}
}
