package history

// Squeeze has a leader keep history within fewer bytes than its allowance, while the disk is short
// of room. Zero undoes it.
func (s *Store) Squeeze(bytes int64) { s.squeezed.Store(bytes) }

func (s *Store) allowance() int64 {
	if squeezed := s.squeezed.Load(); squeezed > 0 {
		return min(squeezed, s.cfg.MaxBytes)
	}
	return s.cfg.MaxBytes
}
