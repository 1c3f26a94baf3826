package embedded

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// settled is three members that have two streams, and know each other.
func settled() (all []holdings) {
	nodes := []string{"a", "b", "c"}
	for i, node := range nodes {
		others := slices.Delete(slices.Clone(nodes), i, i+1)
		all = append(all, holdings{Node: node, Copies: map[string]ownCopy{
			"journal": {Filled: true, Voters: others, End: 7}, "tokens": {Filled: true, Voters: others},
		}})
	}
	return all
}

func TestAMemberIsWholeOnlyWithAFilledCopyAndAVoteForEveryStream(t *testing.T) {
	assert.Equal(t, []string{"a", "b", "c"}, whole(settled()))
	assert.Equal(t, []string{"a", "b"}, whole(settled()[:2]), "one does not answer")
	assert.Empty(t, whole([]holdings{{Node: "a"}}), "there are no streams yet")
	for name, spoil := range map[string]func(all []holdings){
		"it has nothing":             func(all []holdings) { all[2].Copies = nil },
		"it lacks a stream":          func(all []holdings) { delete(all[2].Copies, "tokens") },
		"its copy is empty":          func(all []holdings) { all[2].Copies["tokens"] = ownCopy{} },
		"another would not count it": func(all []holdings) { all[1].Copies["tokens"] = ownCopy{Filled: true, Voters: []string{"a"}} },
	} {
		all := settled()
		spoil(all)
		assert.Equal(t, []string{"a", "b"}, whole(all), name)
		assert.False(t, allHaveTheSame(all), name)
	}
}

func TestTheMoveIntoAClusterEndsOnlyWhenEveryMemberHasEveryMessage(t *testing.T) {
	assert.True(t, allHaveTheSame(settled()))
	for i := range ClusterSize {
		all := settled()
		short := all[i].Copies["journal"]
		short.End--
		all[i].Copies["journal"] = short
		assert.False(t, allHaveTheSame(all), i)
	}
}
