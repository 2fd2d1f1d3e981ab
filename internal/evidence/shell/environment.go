package shell

import "path/filepath"

// IsEnvironment reports whether a sourced file is one that only sets variables.
func IsEnvironment(path string) bool {
	return OneOf(filepath.Base(path), "activate env .env .env.local .env.test .envrc nvm.sh .bashrc .zshrc .profile .bash_profile .zprofile")
}
