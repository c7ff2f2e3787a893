// Package startup holds the garbage collector back while packages initialize, which takes a quarter off
// the start of every command. It imports so little that Go initializes it before the heavy ones.
package startup

import "runtime/debug"

var usual = debug.SetGCPercent(-1)

// Done lets the collector work as usual. It is the first thing that main calls.
func Done() { debug.SetGCPercent(usual) }
