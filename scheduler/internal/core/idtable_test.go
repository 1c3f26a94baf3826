package core

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnIDTableIsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table, want := newIDTable[int](), map[int64]*int{}
	for range 5000 {
		if id := random.Int64N(100); want[id] == nil {
			want[id] = new(int)
			table.add(id, want[id])
		} else {
			delete(want, id)
			table.remove(id)
		}
		id := random.Int64N(140) - 20
		require.Same(t, want[id], table.get(id))
		require.Equal(t, len(want), table.len)
	}
	for id := range want {
		table.remove(id)
	}
	require.Empty(t, table.pages)
}
