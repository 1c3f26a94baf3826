package core

// idTable is a map for ids that come and go in about their order. Neighbours share a page, so that
// working through a long backlog does not miss the processor's cache at every step.
type idTable[T any] struct {
	pages map[int64]*idPage[T]
	len   int
}

const (
	pageBits = 4
	pageMask = 1<<pageBits - 1
)

type idPage[T any] struct {
	items [1 << pageBits]*T
	len   int
}

func newIDTable[T any]() idTable[T] { return idTable[T]{pages: map[int64]*idPage[T]{}} }

// get returns nil for an id that is not there.
func (t *idTable[T]) get(id int64) *T {
	if page := t.pages[id>>pageBits]; page != nil {
		return page.items[id&pageMask]
	}
	return nil
}

// add takes an id that is not there.
func (t *idTable[T]) add(id int64, item *T) {
	page := t.pages[id>>pageBits]
	if page == nil {
		page = &idPage[T]{}
		t.pages[id>>pageBits] = page
	}
	page.items[id&pageMask] = item
	page.len++
	t.len++
}

// remove takes an id that is there.
func (t *idTable[T]) remove(id int64) {
	page := t.pages[id>>pageBits]
	page.items[id&pageMask] = nil
	if page.len--; page.len == 0 {
		delete(t.pages, id>>pageBits)
	}
	t.len--
}
