# shellcheck shell=bash
# Completion of hmm for bash. `hmm /complete` knows what to offer.

_hmm_complete() {
	local line words current=$2 typed
	# bash has cut user@host into three words, so the line is split anew.
	read -r -a words <<<"${COMP_LINE:0:COMP_POINT}"
	[[ ${COMP_LINE:0:COMP_POINT} == *[[:space:]] ]] && words+=("")
	typed=${words[${#words[@]} - 1]}
	COMPREPLY=()
	compopt +o default 2>/dev/null # bash 3.2 has no compopt, and so offers files whenever nothing else fits
	while IFS= read -r line; do
		case $line in
		:files) compopt -o default 2>/dev/null ;;
		:dirs) compopt -o dirnames 2>/dev/null ;;
		*)
			line=${line%%$'\t'*}
			COMPREPLY+=("${line:${#typed}-${#current}}")
			;;
		esac
	done < <(command hmm /complete "${words[@]:1}" 2>/dev/null </dev/null)
}

complete -o default -F _hmm_complete hmm
