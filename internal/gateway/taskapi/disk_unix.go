//go:build linux || darwin

package taskapi

import "syscall"

// diskUsage is what df shows as used on a folder's file system, or nil if that cannot be read.
func diskUsage(folder string) *float64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(folder, &disk) != nil {
		return nil
	}
	return new(float64(disk.Blocks-disk.Bfree) * float64(disk.Bsize) / megabyte)
}
