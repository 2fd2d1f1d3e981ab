# The plugin's hook under PowerShell, which does what hook.sh does.

$root = Split-Path -Parent $PSScriptRoot
$suffix = if ($env:OS -eq 'Windows_NT') { '.exe' } else { '' }
$goFolder = if ($env:GOBIN) { $env:GOBIN } elseif ($env:GOPATH) { "$env:GOPATH/bin" } else { "$HOME/go/bin" }

foreach ($folder in @("$root/bin", $root) + ($env:PATH -split [IO.Path]::PathSeparator) + $goFolder) {
    $hook = "$folder/byline-hook$suffix"
    # A relative folder would run whatever a project has put there.
    if ([IO.File]::Exists($hook) -and [IO.File]::Exists("$folder/byline$suffix") -and [IO.Path]::IsPathRooted($folder)) {
        # The hook inherits stdin and stdout this way, so that PowerShell recodes neither.
        $start = [Diagnostics.ProcessStartInfo]@{ FileName = $hook; UseShellExecute = $false }
        [Diagnostics.Process]::Start($start).WaitForExit()
        return
    }
}

# Only a session's start is sure to show a message.
if ([Console]::In.ReadToEnd() -notmatch '"hook_event_name": ?"SessionStart"') { return }
if ($env:CLAUDE_PLUGIN_DATA) {
    $marker = "$env:CLAUDE_PLUGIN_DATA/advised"
    if ([IO.File]::Exists($marker)) { return }
    $null = [IO.Directory]::CreateDirectory($env:CLAUDE_PLUGIN_DATA)
    [IO.File]::WriteAllText($marker, '')
}
'{"systemMessage":"The byline plugin does nothing until it has its two programs: run `make install` in a clone of byline, or put byline and byline-hook from a release archive on PATH, and then restart Claude Code."}'
