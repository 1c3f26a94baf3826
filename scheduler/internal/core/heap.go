package core

// minHeap is a binary heap of values. Unlike container/heap it neither boxes them nor calls
// through an interface, which matters with a million waiting runs.
type minHeap[T heapItem[T]] []T

type heapItem[T any] interface {
	before(T) bool
	// movedTo tells the item its index, or -1 when it leaves.
	movedTo(index int)
}

func (h *minHeap[T]) push(item T) {
	*h = append(*h, item)
	h.fix(len(*h) - 1)
}

func (h *minHeap[T]) removeAt(i int) T {
	items, last := *h, len(*h)-1
	removed := items[i]
	items[i] = items[last]
	clear(items[last:])
	if *h = items[:last]; i < last {
		h.fix(i)
	}
	if last < cap(items)/4 && cap(items) > 1024 {
		*h = append(make([]T, 0, 2*last), *h...) // give back what a burst took
	}
	removed.movedTo(-1)
	return removed
}

// fix restores the order after the item at i has changed.
func (h *minHeap[T]) fix(i int) {
	items := *h
	item := items[i]
	for parent := (i - 1) / 2; i > 0 && item.before(items[parent]); parent = (i - 1) / 2 {
		i = h.move(parent, i)
	}
	for child := 2*i + 1; child < len(items); child = 2*i + 1 {
		if child+1 < len(items) && items[child+1].before(items[child]) {
			child++
		}
		if !items[child].before(item) {
			break
		}
		i = h.move(child, i)
	}
	items[i] = item
	item.movedTo(i)
}

func (h *minHeap[T]) move(from, to int) (vacant int) {
	(*h)[to] = (*h)[from]
	(*h)[to].movedTo(to)
	return from
}
