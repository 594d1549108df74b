#!/bin/sh
# Runs at the start of every turn, since any of these may have changed.
printf 'Directory: %s\nShell: %s\n' "$PWD" "${SHELL:-/bin/sh}"
date '+Date: %Y-%m-%d%nTime zone: %Z (UTC%z)'
