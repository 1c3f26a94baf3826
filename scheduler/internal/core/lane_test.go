package core

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps runs alike. The command line can still choose another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestALaneIsASortedList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ln, tickets := &lane{app: &app{}}, int64(0)
		var sorted, offered []waiter
		push := func(w waiter) {
			ln.push(w)
			sorted = append(sorted, w)
			for i := len(sorted) - 1; i > 0 && sorted[i].before(sorted[i-1]); i-- {
				sorted[i], sorted[i-1] = sorted[i-1], sorted[i]
			}
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 999), 50, 200).Draw(t, "steps") {
			switch kind, n := step%6, step/6; {
			case kind == 0 && len(sorted) > 0:
				require.Equal(t, sorted[0].ticket, ln.pop().ticket)
				offered, sorted = append(offered, sorted[0]), sorted[1:]
			case kind == 1 && len(sorted) > 0:
				i := n % len(sorted)
				sorted[i].shard.ticket = 0
				ln.forget()
				sorted = slices.Delete(sorted, i, i+1)
			case kind == 2 && len(offered) > 0:
				push(offered[0])
				offered = offered[1:]
			default:
				tickets++
				push(waiter{priority: n % 8 / 7, turn: tickets - int64(n%3), ticket: tickets, shard: &shard{}})
			}
			require.Len(t, sorted, ln.live)
		}
		for _, w := range sorted {
			require.Equal(t, w.ticket, ln.pop().ticket)
		}
	})
}
