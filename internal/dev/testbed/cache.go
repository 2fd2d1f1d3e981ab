package testbed

import (
	"os"
	"path/filepath"
)

// Cache returns the folder for the tools that tests share between runs.
func Cache() string {
	if cache := os.Getenv("BYLINE_TEST_CACHE"); cache != "" {
		return cache
	}
	return filepath.Join(Must(os.UserCacheDir()), "byline-dev")
}
