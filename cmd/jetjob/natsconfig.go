package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"text/template"

	"github.com/moby/sys/atomicwriter"
	"github.com/nats-io/nkeys"

	"github.com/jetjob/jetjob/subjects"
	"github.com/jetjob/jetjob/subjects/job"
)

// schedulerSeed has a dot more than the file of any app.
const schedulerSeed = "jetjob.scheduler.nk"

type natsConfig struct {
	Apps []string `arg:"" name:"app" help:"Every app that is to have workers."`
	Keys string   `default:"nats-keys" placeholder:"DIR" help:"Where the nkey seeds are kept. Missing ones are made. The default is nats-keys."`
}

type natsAccount struct {
	Name, Key       string
	Sends, Receives []string
}

var natsAccounts = template.Must(template.New("").Parse(`# Accounts for jetjob. The server also needs "sync_interval: always" in its jetstream block.
accounts {
  JETJOB {
    jetstream: enabled
    users: [{nkey: {{.Key}}}]
    exports: [
{{- range $app := .Apps}}
{{- range .Sends}}
      {service: "{{.}}", accounts: [{{$app.Name}}]}
{{- end}}
{{- range .Receives}}
      {stream: "{{.}}", accounts: [{{$app.Name}}]}
{{- end}}
{{- end}}
    ]
  }
{{- range .Apps}}
  {{.Name}} {
    users: [{
      nkey: {{.Key}}
      permissions: {
        publish: [{{range $i, $s := .Sends}}{{if $i}}, {{end}}"{{$s}}"{{end}}]
        subscribe: [{{range .Receives}}"{{.}}", {{end}}"` + subjects.Inboxes + `"]
      }
    }]
    imports: [
{{- range .Sends}}
      {service: {account: JETJOB, subject: "{{.}}"}}
{{- end}}
{{- range .Receives}}
      {stream: {account: JETJOB, subject: "{{.}}"}}
{{- end}}
    ]
  }
{{- end}}
}
`))

func (c *natsConfig) Run(p *printer) (err error) {
	for _, app := range c.Apps {
		if err := job.ValidateName(app); err != nil {
			return fmt.Errorf("an app's name %w", err)
		}
	}
	var config struct {
		Key  string
		Apps []natsAccount
	}
	if config.Key, err = c.publicKey(schedulerSeed); err != nil {
		return err
	}
	for _, app := range slices.Compact(slices.Sorted(slices.Values(c.Apps))) {
		key, err := c.publicKey(app + ".nk")
		if err != nil {
			return err
		}
		config.Apps = append(config.Apps, natsAccount{Name: "JETJOB_APP_" + app, Key: key, Sends: subjects.FromWorkers(app), Receives: subjects.ToWorkers(app)})
	}
	p.note("Pass --nats-nkey %s to schedulers, and %s to the workers of each app.", filepath.Join(c.Keys, schedulerSeed), filepath.Join(c.Keys, "APP.nk"))
	return natsAccounts.Execute(p.out, config)
}

// publicKey keeps a seed that is there, so that adding an app locks nobody out.
func (c *natsConfig) publicKey(file string) (string, error) {
	path := filepath.Join(c.Keys, file)
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		seed, err = newSeed(path)
	}
	if err != nil {
		return "", err
	}
	pair, err := nkeys.ParseDecoratedUserNKey(seed)
	if err != nil {
		return "", fmt.Errorf("%s: %w; delete it for a new key", path, err)
	}
	return pair.PublicKey()
}

func newSeed(path string) ([]byte, error) {
	pair, err := nkeys.CreateUser()
	if err != nil {
		return nil, err
	}
	seed, err := pair.Seed()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return nil, err
	}
	return seed, atomicwriter.WriteFile(path, append(seed, '\n'), 0o600)
}
