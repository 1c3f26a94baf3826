package faults

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuaranteesNameTestsThatExist(t *testing.T) {
	root := os.DirFS("../..")
	page, err := fs.ReadFile(root, "docs/guarantees.md")
	require.NoError(t, err)
	rows := regexp.MustCompile("(?m)^- `([a-z0-9/]+)`: (`Test.*)$").FindAllStringSubmatch(string(page), -1)
	name, checked := regexp.MustCompile(`Test[A-Z]\w+`), 0
	for _, row := range rows {
		files, err := fs.Glob(root, row[1]+"/*_test.go")
		require.NoError(t, err)
		var source strings.Builder
		for _, file := range files {
			text, err := fs.ReadFile(root, file)
			require.NoError(t, err)
			source.Write(text)
		}
		for _, test := range name.FindAllString(row[2], -1) {
			checked++
			exists := strings.Contains(source.String(), "\nfunc "+test+"(")
			assert.True(t, exists, "%s has no %s", row[1], test)
		}
	}
	require.Positive(t, checked)
	require.Len(t, name.FindAll(page, -1), checked, "a test is named without its folder")
}

func TestASeedGivesOnePlanWithEveryKindOfFault(t *testing.T) {
	planned := func(seed uint64) []fault { return plan(rand.New(rand.NewPCG(seed, 0)), 15, true) }
	first := planned(1)
	assert.Equal(t, first, planned(1))
	assert.NotEqual(t, first, planned(2))
	kinds := map[Kind]bool{}
	for _, f := range first {
		kinds[f.Kind] = true
	}
	assert.Len(t, kinds, 9)
}

func TestAGaugeTellsALeakFromASawtooth(t *testing.T) {
	level := func(at func(int) int) bool {
		gauge := Gauge{Slack: 4}
		for i := range 90 {
			gauge.Samples = append(gauge.Samples, float64(at(i)))
		}
		return gauge.Level()
	}
	assert.True(t, level(func(i int) int { return min(4*i, 100) + 10*(i%7) }))
	assert.False(t, level(func(i int) int { return 100 + i + 10*(i%7) }))
}
