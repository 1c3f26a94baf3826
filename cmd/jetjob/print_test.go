package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTablesLineUpAndCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	(&printer{out: &out}).table([][]string{{"账单结算", "a"}, {"\x1b[2J", "b"}, {"x\ny", "\u202e\u009b"}})
	require.Equal(t, "账单结算  a\n"+`\x1b[2J   b`+"\n"+`x\ny      \u202e\u009b`+"\n", out.String())
}
