package embedded

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheMoveIntoAClusterEndsOnlyWhenEveryMemberHasEveryMessage(t *testing.T) {
	whole := presence{Ends: map[string]uint64{"a": 7, "b": 0}}
	assert.True(t, allHaveTheSame([]presence{whole, whole, whole}))
	assert.False(t, allHaveTheSame([]presence{whole, whole}))
	for _, ends := range []map[string]uint64{nil, {"a": 7}, {"a": 0, "b": 0}} {
		assert.False(t, allHaveTheSame([]presence{whole, whole, {Ends: ends}}), ends)
		assert.False(t, allHaveTheSame([]presence{{Ends: ends}, whole, whole}), ends)
	}
}
