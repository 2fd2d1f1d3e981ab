# Sourced by the launchers beside it, with $root set to the plugin's folder.

advice='The byline plugin does nothing until it has its two programs: run `make install` in a clone of byline, or put byline and byline-hook from a release archive on PATH, and then restart Claude Code.'

# find_programs sets $folder to the first that holds both programs, and fails if none does.
find_programs() {
	for folder in "$root/bin" "$root"; do
		holds_programs && return
	done
	rest=$PATH:
	while [ -n "$rest" ]; do
		folder=${rest%%:*}
		rest=${rest#*:}
		# A relative folder would run whatever a project has put there.
		case $folder in /*) holds_programs && return ;; esac
	done
	# A desktop launch has no shell profile, and so often no Go folder on PATH.
	folder=${GOBIN:-${GOPATH:-$HOME/go}/bin}
	holds_programs
}

holds_programs() { [ -x "$folder/byline-hook" ] && [ -x "$folder/byline" ]; }
