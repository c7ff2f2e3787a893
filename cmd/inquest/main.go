// Command inquest finds the root cause of an incident on Kubernetes, and runs the operator's roles.
package main

import (
	"os"

	"inquest.dev/inquest/cmd/inquest/internal/startup"
	"inquest.dev/inquest/internal/cli"
)

func main() {
	startup.Done()
	os.Exit(cli.Main())
}
