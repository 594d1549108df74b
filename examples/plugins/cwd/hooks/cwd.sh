#!/bin/sh
# A sandboxed command cannot save where it ended. So one that may change
# directory prints that, and this hook, which is outside the sandbox, saves it.
set -eu
call=$(cat)
ask() { printf '%s' "$call" | jq "$@"; }
# A turn that starts in another folder starts there.
saved=$PLUGIN_DATA/$(ask -r .session_id).$(printf '%s' "$PWD" | cksum | tr ' ' -)

if [ "$1" = remember ]; then
	dir=$(ask -r '.tool_response.stdout | capture("\\[now in (?<dir>/[^\n]*)\\]\n$").dir')
	[ -z "$dir" ] || printf '%s' "$dir" >"$saved"
	exit
fi

dir=$(cat "$saved" 2>/dev/null || true)
[ -d "$dir" ] || dir=$PWD
# shellcheck disable=SC2016 # the variables are jq's and the command's
ask --arg dir "$dir" --arg start "$PWD" --arg report 'printf "[now in %s]\n" "$PWD"' '
	.tool_input
	| (if $dir == $start then "" else @sh "cd \($dir) || exit; " end) as $enter
	| (if .command | test("\\b(cd|pushd|popd)\\b") then @sh "trap \($report) EXIT; " else "" end) as $leave
	| .command |= $enter + $leave + .
	| {hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: .}}'
