// Package startup holds off the garbage collector while the libraries set themselves up. It would run three times
// for a few MiB, which is a tenth of the time that a diagnosis takes.
package startup

import "runtime/debug"

// Go sets up a package as soon as its imports are, so this comes before nearly all the others.
var usual = debug.SetGCPercent(-1)

// Done lets the collector run.
func Done() { debug.SetGCPercent(usual) }
