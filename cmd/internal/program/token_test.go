package program_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/cmd/internal/program"
)

func TestTokenFilesAsPeopleSaveThem(t *testing.T) {
	t.Setenv("A_TOKEN", "from the variable")
	file := filepath.Join(t.TempDir(), "token")
	for _, saved := range []string{"abc", "abc\n", " abc\r\n\r\n", "\ufeffabc\r\n", "\xff\xfea\x00b\x00c\x00\r\x00\n\x00"} {
		require.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		token, err := program.Token(file, "A_TOKEN")
		require.NoError(t, err)
		require.Equal(t, "abc", token, "%q", saved)
	}
	for _, saved := range []string{"", "\n", "export TOKEN=abc"} {
		require.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		_, err := program.Token(file, "A_TOKEN")
		require.ErrorContains(t, err, "must hold one token")
		require.NotContains(t, err.Error(), "abc")
	}
}

func TestAPasswordMayHaveSpaces(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte("\ufeffabcd efgh ijkl\r\n"), 0o600))
	password, err := program.Password("--secret-file", file, "")
	require.NoError(t, err)
	require.Equal(t, "abcd efgh ijkl", password)

	require.NoError(t, os.WriteFile(file, []byte("user\npassword\n"), 0o600))
	_, err = program.Password("--secret-file", file, "")
	require.ErrorContains(t, err, "must hold one line")
}
