package console

import (
	"strconv"

	"github.com/jetjob/jetjob/scheduler/api"
)

// pageLength is how many rows a list shows at a time.
const pageLength = 50

// pageOf cuts a page from a list that the service gives whole. Its cursor is the index of its first item.
func pageOf[T any](all []T, cursor int64) (list api.List[T]) {
	first := int(min(max(cursor, 0), int64(len(all))))
	if list.Items = all[first:]; len(list.Items) > pageLength {
		list.Items, list.Next = list.Items[:pageLength], strconv.Itoa(first+pageLength)
	}
	return list
}
