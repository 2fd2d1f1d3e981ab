package serve

import (
	"context"
	"os"
	"os/exec"
	"runtime"
)

// openBrowser shows an address in the person's browser. It may not return until that exits.
func openBrowser(address string) error {
	var command []string
	switch {
	case os.Getenv("BROWSER") != "":
		command = []string{os.Getenv("BROWSER"), address}
	case runtime.GOOS == "darwin":
		command = []string{"open", address}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler", address}
	default:
		command = []string{"xdg-open", address}
	}
	// The browser may outlive the server.
	return exec.CommandContext(context.Background(), command[0], command[1:]...).Run()
}
