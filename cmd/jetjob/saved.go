package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// savedLogins is what `jetjob login` keeps. A session is sent only to the address that it is kept under.
type savedLogins struct {
	Current  string            `json:"current,omitempty"`
	Sessions map[string]string `json:"sessions"`

	path string
}

// readLogins gives none if there is no file, or no home to look in.
func (g *grammar) readLogins() (*savedLogins, error) {
	saved := &savedLogins{Sessions: map[string]string{}, path: g.LoginFile}
	if folder, err := os.UserConfigDir(); saved.path == "" && err == nil {
		saved.path = filepath.Join(folder, "jetjob", "logins.json")
	}
	data, err := os.ReadFile(saved.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case json.Unmarshal(data, saved) != nil || saved.Sessions == nil:
		return nil, fmt.Errorf("%s is damaged: delete it, and run `jetjob login`", saved.path)
	}
	return saved, nil
}

func (s *savedLogins) session(url string) string { return s.Sessions[strings.TrimRight(url, "/")] }

// keep makes url the current scheduler. An empty token forgets its session.
func (s *savedLogins) keep(url, token string) error {
	if s.path == "" {
		return errors.New("there is no home folder to keep the session in: pass --login-file")
	}
	s.Current = strings.TrimRight(url, "/")
	if s.Sessions[s.Current] = token; token == "" {
		delete(s.Sessions, s.Current)
	}
	data, err := json.MarshalIndent(s, "", "  ")
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(s.path), 0o700)); err != nil {
		return err
	}
	return atomicwriter.WriteFile(s.path, append(data, '\n'), 0o600)
}
