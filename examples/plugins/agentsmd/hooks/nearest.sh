#!/bin/sh
# Print the AGENTS.md of this folder, or of the nearest one above it.
dir=${PWD%/}
until [ -f "$dir/AGENTS.md" ]; do
	[ -n "$dir" ] || exit 0
	dir=${dir%/*}
done
printf 'Follow these instructions, from %s:\n\n' "$dir/AGENTS.md"
cat "$dir/AGENTS.md"
