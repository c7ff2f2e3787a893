//go:build !linux

package sandbox

import "os/exec"

// The role is for Linux. Elsewhere it runs for development, and a program that detaches itself is not ended.

func runInGroup(worker *exec.Cmd) error { return worker.Run() }

func adoptOrphans() error { return nil }

func endDescendants() {}
