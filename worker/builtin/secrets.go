package builtin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	secretPrefix   = "JETJOB_SECRET_"
	maxSecretBytes = 64 << 10
)

// secrets are the values of those that one job names.
type secrets map[string]string

// resolveSecrets reads them anew for each attempt, so that a file can be rotated under a running worker.
func resolveSecrets(names []string, dir string) (secrets, error) {
	resolved := secrets{}
	for _, name := range names {
		value, err := readSecret(name, dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("this worker has no secret %s: set %s%[1]s for it, or put a file named %[1]s in its --secrets-dir", name, secretPrefix)
		}
		if err != nil {
			return nil, fmt.Errorf("secret %s: %w", name, err)
		}
		resolved[name] = value
	}
	return resolved, nil
}

func readSecret(name, dir string) (string, error) {
	if value := os.Getenv(secretPrefix + name); value != "" {
		return value, nil
	}
	if dir == "" || !filepath.IsLocal(name) {
		return "", fs.ErrNotExist
	}
	data, err := readText(filepath.Join(dir, name), maxSecretBytes)
	switch value := string(data); {
	case err != nil:
		return "", err
	case value == "":
		return "", errors.New("its file is empty")
	case strings.ContainsRune(value, 0):
		return "", errors.New("its file is not text: encode it, as with base64")
	default:
		return value, nil
	}
}

// expand replaces each ${NAME} that names one of the secrets, in one pass.
func (s secrets) expand(text string) string {
	var pairs []string
	for name, value := range s {
		pairs = append(pairs, "${"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
