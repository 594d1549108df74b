# shellcheck shell=bash disable=SC2016,SC2034,SC2154,SC2155
# hmm in bash. `hmm --init` sets __hmm_replies, __hmm_hash and __hmm_key above.
# All of it must parse in bash 3.2, and run under `set -u`.

# Run hmm, and tell it what only this shell knows.
__hmm_call() {
	builtin local name aliases=
	for name in "${!BASH_ALIASES[@]}"; do
		aliases+="$name=${BASH_ALIASES[$name]//$'\n'/;}"$'\n'
	done
	builtin local -x HMM_SHELL=bash HMM_SHELL_PATH="$BASH" HMM_SHELL_LINE="${__hmm_line-}" HMM_SHELL_REPLY="${__hmm_reply-}" \
		HMM_SHELL_LAST="${__hmm_last-}" HMM_SHELL_ALIASES="$aliases" HMM_SHELL_NAMES="$(builtin compgen -A function -X '_*')"
	command hmm "$@"
}

# Run an hmm that may offer a command, and do what was chosen.
__hmm_offer() {
	builtin local __hmm_reply='' __hmm_verb __hmm_result=0 __hmm_last=''
	((BASH_SUBSHELL)) || __hmm_reply=$__hmm_replies.$$.$RANDOM$RANDOM
	[[ " $* " == *" --fix "* ]] && __hmm_last=${__hmm_record-}
	__hmm_ours=1
	__hmm_call "$@" || __hmm_result=$?
	[[ -s $__hmm_reply ]] || builtin return "$__hmm_result"
	{
		IFS= builtin read -r __hmm_verb
		IFS= builtin read -r __hmm_outcome
		IFS= builtin read -r -d '' __hmm_offered
	} <"$__hmm_reply"
	command rm -f -- "$__hmm_reply"

	if [[ $__hmm_verb == eval ]]; then
		__hmm_remember
		builtin local __hmm_from="$PWD" __hmm_command="$__hmm_offered"
		builtin set --
		builtin eval -- "$__hmm_command" </dev/tty
		__hmm_result=$?
		__hmm_ended "$__hmm_result" "$__hmm_from" "$__hmm_command"
	elif [[ -n ${__hmm_line-} ]]; then
		__hmm_next '\C-x\C-^f'
		[[ $__hmm_verb == enter ]] && __hmm_next '\C-x\C-^F\C-x\C-^e\C-x\C-^a\C-x\C-^n'
	else
		__hmm_remember
		builtin printf 'hmm: press Up to edit the command\n' >&2
	fi
	builtin return "$__hmm_result"
}

# The first `history -s` of a line replaces that line, so it is put back first.
__hmm_remember() {
	builtin local line
	[[ -o history ]] || builtin return 0
	line=$(HISTTIMEFORMAT='' builtin history 1)
	line=${line#*[0-9][ *] }
	[[ $line == *hmm* || $line == "${__hmm_line-}" ]] && builtin history -s -- "$line"
	builtin history -s -- "$__hmm_offered"
}

# STATUS DIRECTORY COMMAND
__hmm_ended() {
	__hmm_record=$1$'\n'$2$'\n'$3
	if [[ $3 == "${__hmm_offered-}" && -f ${__hmm_outcome-} ]]; then
		builtin printf '%s\n' "$1" >>"$__hmm_outcome"
	fi
	__hmm_outcome=
}

# Enter is a macro of three keys: the hook, accept-line, and one that readline
# gets to at the next prompt. Binding that one is the way to type there.
__hmm_next() {
	builtin bind -m emacs "\"\\C-x\\C-^n\": \"$1\""
	builtin bind -m vi-insert "\"\\C-x\\C-^n\": \"$1\""
	__hmm_armed=$1
}

# Some versions count the point in bytes; all stop it at the end.
__hmm_set_line() { READLINE_LINE=$1 READLINE_POINT=$((${#1} * 4)); }

__hmm_fill() {
	__hmm_next ''
	((${#__hmm_lines[@]} == 0)) || builtin return 0
	__hmm_set_line "$__hmm_offered"
	# A ! in what was approved must not turn into something else.
	if [[ $1 == exact && $- == *H* ]]; then
		builtin set +H
		__hmm_histexpand=1
	fi
}

# Set __hmm_line to what was entered since the prompt. What came under another
# command number was typed to a `read -e`.
__hmm_entered() {
	builtin local entry
	__hmm_line=
	for entry in ${__hmm_lines[@]+"${__hmm_lines[@]}"}; do
		[[ $entry != "${__hmm_number-}:"* ]] || __hmm_line+=${__hmm_line:+$'\n'}${entry#*:}
	done
}

__hmm_prompt() {
	builtin local result="$?" before="${__hmm_number-}" ours="${__hmm_ours-}" __hmm_line
	__hmm_entered
	__hmm_number=${__hmm_counter@P} __hmm_lines=() __hmm_ours=
	[[ -z ${__hmm_armed-} || -n $ours ]] || __hmm_next ''
	if [[ -n ${__hmm_histexpand-} ]]; then
		builtin set -H
		__hmm_histexpand=
	fi
	if [[ $__hmm_line == '#'* && $__hmm_line != *$'\n'* ]]; then
		if [[ -n $__hmm_hash && $__hmm_line == '# '*[![:space:]]* ]]; then
			builtin local __hmm_ours
			__hmm_offer --shell-question </dev/tty
		fi
	elif [[ -z $ours && ($__hmm_number != "$before" || $result == 2 && $__hmm_line == *[![:space:]]*) ]]; then
		# 2 without a new number is a syntax error. A line that came by another key is unknown.
		__hmm_ended "$result" "${__hmm_dir-}" "$__hmm_line"
	fi
	__hmm_dir=$PWD
	builtin return "$result"
}

__hmm_widget() {
	builtin local answer traps
	[[ $READLINE_LINE == *[![:space:]]* ]] || builtin return 0
	# Ctrl-C would otherwise take the line with it.
	traps=$(builtin trap -p INT)
	builtin trap : INT
	answer=$(builtin trap : INT; __hmm_line=$READLINE_LINE __hmm_call --shell-words </dev/tty || :)
	builtin eval -- "${traps:-builtin trap - INT}"
	if [[ $answer == *$'\n'* ]]; then
		__hmm_outcome=${answer%%$'\n'*} __hmm_offered=${answer#*$'\n'}
		__hmm_set_line "$__hmm_offered"
	fi
}

__hmm_bind() {
	builtin local map key macros enter='\C-x\C-^e\C-x\C-^a\C-x\C-^n'
	# Any command here would fire the DEBUG trap, and someone's preexec hook would
	# take it for the line. So the line is noted by expanding a redirection.
	builtin local note='{ __hmm_idle() { :; }; } <${__hmm_null#x"${__hmm_lines[${#__hmm_lines[@]}]=${__hmm_counter@P}:$READLINE_LINE}"}'
	macros=$(builtin bind -s)
	for map in emacs vi-insert vi-command; do
		builtin bind -m $map -x '"\C-x\C-^e": '"$note"
		builtin bind -m $map '"\C-x\C-^a": accept-line'
		for key in '\C-m' '\C-j'; do
			# Someone else's macro stays; it ends in the other key, and so gets here too.
			[[ $'\n'$macros == *$'\n'"\"$key\": "* ]] || builtin bind -m $map "\"$key\": \"$enter\""
		done
		# As the last argument, $_ keeps its value.
		[[ -z $__hmm_key ]] || builtin bind -m $map -x "\"$__hmm_key\": __hmm_widget \"\$_\""
		[[ $map == vi-command ]] && builtin continue
		builtin bind -m $map -x '"\C-x\C-^f": __hmm_fill editable "$_"'
		builtin bind -m $map -x '"\C-x\C-^F": __hmm_fill exact "$_"'
	done
	__hmm_next ''
}

__hmm_load() {
	if ! builtin declare -F hmm >/dev/null; then
		function hmm {
			case " $* " in
			*" --do "* | *" --fix "*)
				builtin local __hmm_line
				__hmm_entered
				__hmm_offer "$@"
				;;
			*) command hmm "$@" ;;
			esac
		}
	fi
	case $BASH_VERSION in
	[1-3].* | 4.[0-3].*)
		builtin printf 'hmm: # questions, the key and --fix need bash 4.4, and this is %s; --do works\n' "${BASH_VERSION%%(*}" >&2
		builtin return 0
		;;
	esac
	__hmm_counter='\#' __hmm_null=/dev/null __hmm_lines=(${__hmm_lines[@]+"${__hmm_lines[@]}"})
	if [[ -o emacs || -o vi ]]; then __hmm_bind; fi
	if [[ ${PROMPT_COMMAND[*]-} != *__hmm_prompt* ]]; then
		PROMPT_COMMAND=__hmm_prompt${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
	fi
}

if [[ $- == *i* ]]; then __hmm_load; fi
