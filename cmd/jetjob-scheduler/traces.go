package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"

	"github.com/jetjob/jetjob/scheduler"
)

// TraceFlags stand in for the standard OTEL_* variables, which work as well.
type TraceFlags struct {
	OTLPEndpoint string   `name:"otlp-endpoint" group:"Traces" placeholder:"URL" help:"Export runs as spans to this OTLP/HTTP collector, as OTEL_EXPORTER_OTLP_ENDPOINT does."`
	TraceRatio   *float64 `group:"Traces" placeholder:"RATIO" help:"The share that is sampled of the runs that no caller's trace covers: by default as OTEL_TRACES_SAMPLER says, or 1."`
}

func (f *TraceFlags) traces(ctx context.Context) (config scheduler.TraceConfig, err error) {
	if !f.exports() {
		return config, nil
	}
	if protocol := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL")); protocol == "grpc" {
		return config, errors.New("spans are exported over HTTP, not gRPC: set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf, and name the collector's HTTP port, usually 4318")
	}
	if config.Ratio, err = f.ratio(); err != nil {
		return config, err
	}
	var options []otlptracehttp.Option
	if f.OTLPEndpoint != "" {
		base, err := url.Parse(f.OTLPEndpoint)
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return config, errors.New("--otlp-endpoint is not an HTTP URL: write it like http://127.0.0.1:4318")
		}
		options = append(options, otlptracehttp.WithEndpointURL(base.JoinPath("v1", "traces").String()))
	}
	config.Exporter, err = otlptracehttp.New(ctx, options...)
	return config, err
}

func (f *TraceFlags) exports() bool {
	off := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" || os.Getenv("OTEL_TRACES_SAMPLER") == "always_off"
	on := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != "" || os.Getenv("OTEL_TRACES_EXPORTER") == "otlp"
	return f.OTLPEndpoint != "" || on && !off
}

// ratio is read here, not by OpenTelemetry, because the core must know it before there is a span.
func (f *TraceFlags) ratio() (ratio float64, err error) {
	switch sampler := os.Getenv("OTEL_TRACES_SAMPLER"); {
	case f.TraceRatio != nil:
		ratio = *f.TraceRatio
	case sampler == "", strings.HasSuffix(sampler, "always_on"):
		ratio = 1
	case strings.HasSuffix(sampler, "traceidratio"):
		ratio, err = strconv.ParseFloat(cmp.Or(os.Getenv("OTEL_TRACES_SAMPLER_ARG"), "1"), 64)
	case !strings.HasSuffix(sampler, "always_off"):
		return 0, fmt.Errorf("OTEL_TRACES_SAMPLER=%.40s is not supported: use parentbased_traceidratio, or --trace-ratio", sampler)
	}
	if err == nil && 0 <= ratio && ratio <= 1 {
		return ratio, nil
	}
	return 0, errors.New("--trace-ratio and OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1")
}
