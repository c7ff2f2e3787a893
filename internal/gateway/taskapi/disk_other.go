//go:build !linux && !darwin

package taskapi

func diskUsage(string) *float64 { return nil }
