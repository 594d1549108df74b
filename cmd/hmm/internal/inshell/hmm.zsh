# hmm in zsh. `hmm --init` sets __hmm_replies, __hmm_hash and __hmm_key above.
# Functions that run the person's command, or lend an option to one line, cannot
# use `emulate -L`, and so are written for any options.

# Run hmm, and tell it what only this shell knows.
__hmm_call() {
  builtin emulate -L zsh
  builtin local name value known=
  for name value in "${(@kv)aliases}"; do
    known+="$name=${value//$'\n'/;}"$'\n'
  done
  HMM_SHELL=zsh HMM_SHELL_LINE=${__hmm_line-} HMM_SHELL_REPLY=${__hmm_reply-} HMM_SHELL_LAST=${__hmm_last-} \
    HMM_SHELL_ALIASES=$known HMM_SHELL_NAMES="${(@)${(k)functions}:#_*} ${(k)builtins}" command hmm "$@"
}

# Run an hmm that may offer a command, and do what was chosen.
__hmm_offer() {
  builtin local __hmm_reply= __hmm_verb= __hmm_result=0 __hmm_last=
  ((ZSH_SUBSHELL)) || __hmm_reply="$__hmm_replies.$$.$RANDOM$RANDOM"
  [[ " $* " != *" --fix "* ]] || __hmm_last="${__hmm_record-}"
  __hmm_ours=1
  __hmm_call "$@" || __hmm_result=$?
  [[ -s "$__hmm_reply" ]] || builtin return $__hmm_result
  {
    IFS= builtin read -r __hmm_verb
    IFS= builtin read -r __hmm_outcome
    IFS= builtin read -r -d '' __hmm_offered
  } <"$__hmm_reply"
  command rm -f -- "$__hmm_reply"

  if [[ $__hmm_verb == eval ]]; then
    builtin print -rs -- "$__hmm_offered"
    builtin local __hmm_from="$PWD" __hmm_command="$__hmm_offered"
    builtin set --
    builtin eval " $__hmm_command" </dev/tty
    __hmm_result=$?
    __hmm_ended $__hmm_result "$__hmm_from" "$__hmm_command"
  else
    __hmm_next=$__hmm_verb
    __hmm_hook line-init __hmm_fill
  fi
  builtin return $__hmm_result
}

# STATUS DIRECTORY COMMAND
__hmm_ended() {
  __hmm_record="$1"$'\n'"$2"$'\n'"$3"
  if [[ "$3" == "${__hmm_offered-}" && -f "${__hmm_outcome-}" ]]; then
    builtin print -r -- "$1" >>"$__hmm_outcome"
  fi
  __hmm_outcome=
}

__hmm_hook() {
  builtin emulate -L zsh
  builtin autoload -Uz add-zle-hook-widget
  add-zle-hook-widget $1 $2
}

# Let # start a comment, until the line has been read.
__hmm_lend_comments() {
  [[ ! -o interactive_comments ]] || builtin return 0
  builtin setopt interactive_comments
  __hmm_comments=1
}

__hmm_take_back() {
  [[ -z "${__hmm_comments-}" ]] || builtin unsetopt interactive_comments
  [[ -z "${__hmm_histchars-}" ]] || histchars="$__hmm_histchars"
  __hmm_comments= __hmm_histchars=
}

__hmm_fill() {
  [[ -n "${__hmm_next-}" && $CONTEXT == start ]] || builtin return 0
  builtin local verb=$__hmm_next
  __hmm_next=
  # A line that push-line had put aside comes back after this one.
  [[ -z "$BUFFER" ]] || builtin print -rz -- "$BUFFER"
  BUFFER="$__hmm_offered"
  CURSOR=${#BUFFER}
  [[ $verb == enter ]] || builtin return 0
  # What was approved is read as it was checked. It is too late for no_bang_hist.
  __hmm_lend_comments
  __hmm_histchars="$histchars"
  histchars=$'\1\2#'
  builtin zle .accept-line
}

__hmm_enter() {
  [[ $CONTEXT == start && -n "$__hmm_hash" && "$BUFFER" == '#'* ]] || builtin return 0
  __hmm_lend_comments
  [[ "$BUFFER" != '# '*[^[:space:]]* || "$BUFFER" == *$'\n'* ]] || __hmm_question="$BUFFER"
}

__hmm_preexec() {
  __hmm_take_back
  __hmm_line="${1:-$3}" __hmm_dir="$PWD" __hmm_ours=
}

__hmm_precmd() {
  builtin local result=$? question="${__hmm_question-}"
  __hmm_question=
  __hmm_take_back
  if [[ -n "$question" ]]; then
    __hmm_line=
    __hmm_line="$question" __hmm_offer --shell-question </dev/tty
  elif [[ -n "${__hmm_line-}" && -z "${__hmm_ours-}" && ( "$__hmm_line" != '#'* || "$__hmm_line" == *$'\n'* ) ]]; then
    __hmm_ended $result "$__hmm_dir" "$__hmm_line"
  fi
  __hmm_line=
  # Checked at each prompt, since `zle -N zle-line-finish` anywhere drops all hooks.
  if [[ -n "$__hmm_hash" && -o zle && "${widgets[zle-line-finish]-}" != "${__hmm_finish-none}" ]]; then
    # The list of hooks costs about as much at each line as all of hmm's, and takes in a lone widget when it comes.
    if [[ -z "${widgets[zle-line-finish]-}" ]]; then
      builtin zle -N zle-line-finish __hmm_enter
    else
      __hmm_hook line-finish __hmm_enter
    fi
    __hmm_finish="${widgets[zle-line-finish]-}"
  fi
  builtin return 0
}

__hmm_widget() {
  builtin emulate -L zsh
  builtin local answer
  [[ $BUFFER == *[^[:space:]]* ]] || builtin return 0
  builtin zle -I
  # Ctrl-C would otherwise take the line with it.
  builtin trap '' INT
  answer=$(builtin trap : INT; __hmm_line=$BUFFER __hmm_call --shell-words </dev/tty || :)
  if [[ $answer == *$'\n'* ]]; then
    __hmm_outcome=${answer%%$'\n'*} __hmm_offered=${answer#*$'\n'}
    BUFFER=$__hmm_offered
    CURSOR=$#BUFFER
  fi
}

__hmm_load() {
  builtin emulate -L zsh
  builtin local map
  if ! builtin typeset -f hmm >/dev/null; then
    function hmm {
      case " $* " in
      *" --do "* | *" --fix "*) __hmm_offer "$@" ;;
      *) command hmm "$@" ;;
      esac
    }
  fi
  preexec_functions=(__hmm_preexec ${preexec_functions:#__hmm_preexec})
  precmd_functions=(__hmm_precmd ${precmd_functions:#__hmm_precmd})
  [[ -n $__hmm_key ]] || builtin return 0
  builtin zle -N hmm-command __hmm_widget
  for map in emacs viins vicmd; do
    builtin bindkey -M $map $__hmm_key hmm-command
  done
}

if [[ -o interactive ]]; then __hmm_load; fi
