# The plugin's hook under sh. hooks.json sources it, with a line that PowerShell can also read:
# there, ${variable:-.sh} is a variable that does not exist, and so the line finds hook.ps1.

root=$CLAUDE_PLUGIN_ROOT
. "$root/plugin/find.sh"
find_programs && exec "$folder/byline-hook"

# Only a session's start is sure to show a message.
case $(cat) in *'"hook_event_name":"SessionStart"'* | *'"hook_event_name": "SessionStart"'*) ;; *) exit 0 ;; esac
if [ -n "$CLAUDE_PLUGIN_DATA" ]; then
	[ -e "$CLAUDE_PLUGIN_DATA/advised" ] && exit 0
	mkdir -p "$CLAUDE_PLUGIN_DATA" && touch "$CLAUDE_PLUGIN_DATA/advised"
fi
printf '{"systemMessage":"%s"}\n' "$advice"
