package core

import "github.com/jetjob/jetjob/subjects"

// Encoded is an Output as it is stored and sent.
type Encoded struct {
	// Journal has a message for each of the Entries, and then as many more as the triggers need.
	Journal [][]byte
	// Triggers may be sent to their workers once all of Journal is stored.
	Triggers [][]byte
}

// Encode puts the triggers into the last entry, so that most commits are one write. It may run beside the Leader.
func (o *Output) Encode() (e Encoded, err error) {
	if e.Journal, err = encodeEach(o.Entries); err != nil || len(o.Triggers) == 0 {
		return e, err
	}
	if e.Triggers, err = encodeEach(o.Triggers); err != nil {
		return e, err
	}
	for rest := e.Triggers; ; {
		last := &e.Journal[len(e.Journal)-1]
		if *last, rest = withTriggers(*last, rest); len(rest) == 0 {
			return e, nil
		}
		e.Journal = append(e.Journal, encoded(&subjects.Entry{Header: subjects.Current, Epoch: o.Entries[0].Epoch}))
	}
}

func encodeEach[T any](values []*T) (all [][]byte, err error) {
	all = make([][]byte, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		all[i], err = subjects.Marshal(values[i])
	}
	return all, err
}

// withTriggers splices the triggers that fit into an entry's JSON, which spares encoding them twice.
// An entry that has no records takes at least one.
func withTriggers(entry []byte, triggers [][]byte) (data []byte, rest [][]byte) {
	const opening, closing = `,"triggers":[`, `]}`
	size, fit := len(entry)+len(opening)+len(closing), 0
	for ; fit < len(triggers) && (size+len(triggers[fit]) < subjects.MaxMessageBytes || size < sizeOfFields); fit++ {
		size += len(triggers[fit]) + 1
	}
	if fit == 0 {
		return entry, triggers
	}
	data = append(append(make([]byte, 0, size), entry[:len(entry)-1]...), opening...)
	for _, trigger := range triggers[:fit] {
		data = append(append(data, trigger...), ',')
	}
	return append(data[:len(data)-1], closing...), triggers[fit:]
}
