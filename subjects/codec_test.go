package subjects_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/jetjob/jetjob/subjects"
)

// The fast codec is trusted with the journal, so every message type is held against encoding/json.
func TestCodecAgreesWithTheStandardLibrary(t *testing.T) {
	for _, message := range []any{
		subjects.Entry{}, subjects.Trigger{}, subjects.Report{}, subjects.Claim{}, subjects.Signal{},
		subjects.Heartbeat{}, subjects.LogChunk{}, subjects.Series{}, subjects.Frame{}, subjects.Listing{},
	} {
		kind := reflect.TypeOf(message)
		t.Run(kind.Name(), func(t *testing.T) {
			for seed := range 60 {
				value := rapid.Custom(func(t *rapid.T) any {
					value := reflect.New(kind)
					fill(t, value.Elem(), 0)
					return value.Interface()
				}).Example(seed)
				want, err := json.Marshal(value)
				require.NoError(t, err)
				got, err := subjects.Marshal(value)
				require.NoError(t, err)
				require.JSONEq(t, string(want), string(got))

				standard, fast := reflect.New(kind).Interface(), reflect.New(kind).Interface()
				require.NoError(t, json.Unmarshal(got, standard))
				require.NoError(t, subjects.Unmarshal(got, fast))
				require.Equal(t, standard, fast)
			}
		})
	}
}

// fill leaves about a third of the fields at their zero value.
func fill(t *rapid.T, v reflect.Value, depth int) {
	if !v.CanSet() || depth > 0 && rapid.IntRange(0, 2).Draw(t, "zero") == 2 || depth > 10 {
		return
	}
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.UnixMilli(rapid.Int64Range(0, 1<<42).Draw(t, "time")).UTC()))
		return
	case subjects.Runs: // they are read as Series
		return
	case json.RawMessage:
		v.SetBytes([]byte(rapid.SampledFrom([]string{`null`, `12345678901234567890.10`, `"\\\"é\n"`, `{"a":[{},"]"]}`}).Draw(t, "raw")))
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field, depth+1)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), depth+1)
	case reflect.Slice:
		length := rapid.IntRange(0, 2).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			fill(t, v.Index(i), depth+1)
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, 0)
		fill(t, value, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.String:
		v.SetString(rapid.String().Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(rapid.Int64Range(-1<<53, 1<<53).Draw(t, "number"))
	case reflect.Uint64:
		v.SetUint(rapid.Uint64Max(1<<53).Draw(t, "number"))
	default:
	}
}

func TestDecodeChecksTheVersionAndIgnoresUnknownFields(t *testing.T) {
	var claim subjects.Claim
	require.NoError(t, subjects.Decode([]byte(`{"v":1,"number":3,"added_later":{"x":[1]}}`), &claim))
	assert.EqualValues(t, 3, claim.Number)
	require.ErrorIs(t, subjects.Decode([]byte(`{"v":2,"number":"three"}`), &subjects.Claim{}), subjects.ErrNewer)
	require.ErrorContains(t, subjects.Decode([]byte(`{"number":3}`), &subjects.Claim{}), "no version")
	require.Error(t, subjects.Decode([]byte(`{"v":1,`), &subjects.Claim{}))
}

func TestSender(t *testing.T) {
	for _, subject := range []string{subjects.Claims("billing", "w-1"), subjects.Heartbeats("billing", "w-1"), subjects.WorkerKey("billing", "w-1")} {
		app, worker := subjects.Sender(subject)
		assert.Equal(t, []string{"billing", "w-1"}, []string{app, worker})
	}
}
