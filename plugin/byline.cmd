@echo off
rem Starts byline for the plugin's MCP server on Windows. It looks where hook.ps1 does.
setlocal
set "goFolder=%USERPROFILE%\go\bin"
if defined GOPATH set "goFolder=%GOPATH%\bin"
if defined GOBIN set "goFolder=%GOBIN%"
set "folders=%~dp0..\bin;%~dp0..;%PATH%;%goFolder%"
for %%p in (byline.exe) do set "program=%%~$folders:p"
if not defined program echo The byline plugin does nothing until byline.exe and byline-hook.exe are on PATH.>&2 & exit /b 0
"%program%" %*
