//go:build unix && !linux

package proctree

import "os"

// targets is the process group, as kill takes it.
func (t *tree) targets() []int {
	if t.Root == 0 {
		return nil
	}
	return []int{-t.Root}
}

func birth(int) uint64 { return 0 }

func executable() (string, error) { return os.Executable() }
