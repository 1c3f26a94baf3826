//go:build unix

package datadir

import "syscall"

// Space measures the file system that a folder is on. Free leaves out what only root may use.
func Space(dir string) (free, total int64, err error) {
	var stat syscall.Statfs_t
	err = syscall.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), int64(stat.Blocks) * int64(stat.Bsize), err //nolint:unconvert // the types differ between systems
}
