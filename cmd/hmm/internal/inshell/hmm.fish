# hmm in fish. `hmm --init` sets __hmm_replies, __hmm_hash and __hmm_key above.
if status is-interactive

    # Run hmm, and tell it what only this shell knows.
    function __hmm_call -a line reply last
        set -lx HMM_SHELL fish
        set -lx HMM_SHELL_PATH (status fish-path)
        set -lx HMM_SHELL_LINE "$line"
        set -lx HMM_SHELL_REPLY "$reply"
        set -lx HMM_SHELL_LAST "$last"
        set -lx HMM_SHELL_NAMES (functions --names) (builtin --names)
        set -lx HMM_SHELL_ALIASES (alias | string replace -r '^alias (\S+) ' '$1=' | string unescape | string collect)
        command hmm $argv[4..-1]
    end

    # Run an hmm that may offer a command, and do what was chosen.
    function __hmm_offer
        set -l __hmm_reply $__hmm_replies.$fish_pid.(random)(random)
        set -l __hmm_last
        contains -- --fix $argv; and set __hmm_last "$__hmm_record"
        set -g __hmm_ours 1
        __hmm_call "$__hmm_line" $__hmm_reply "$__hmm_last" $argv
        set -l __hmm_result $status
        test -s $__hmm_reply; or return $__hmm_result
        set -l __hmm_verb
        begin
            read __hmm_verb
            read -g __hmm_outcome
            read -gz __hmm_offered
        end <$__hmm_reply
        command rm -f -- $__hmm_reply

        if test $__hmm_verb = eval
            # Before fish 4 only a line that is entered gets into the history.
            string match -qv '3.*' $version; and builtin history append -- $__hmm_offered
            set -l __hmm_from $PWD
            set -l __hmm_command $__hmm_offered
            set argv
            eval $__hmm_command </dev/tty
            set __hmm_result $status
            __hmm_ended $__hmm_result $__hmm_from $__hmm_command
        else
            commandline --replace -- $__hmm_offered
            # fish 4 would execute at once, with no line being read, unless a repaint is queued first.
            test $__hmm_verb = enter; and commandline --function repaint execute
        end
        return $__hmm_result
    end

    function __hmm_ended -a result directory line
        set -g __hmm_record $result\n$directory\n$line
        if test "$line" = "$__hmm_offered"; and test -f "$__hmm_outcome"
            builtin echo $result >>$__hmm_outcome
        end
        set -g __hmm_outcome
    end

    function __hmm_preexec --on-event fish_preexec -a line
        set -g __hmm_line $line
        set -g __hmm_dir $PWD
        set -g __hmm_ours
        # fish cannot run a function in the background, so for such a line hmm is none.
        if set -q __hmm_wrapped; and string match -qr 'hmm.*[^&]&(\s|$)' -- $line
            functions --erase hmm
            set -e __hmm_wrapped
        end
    end

    # fish sends this event for a comment too, so Enter needs no binding.
    function __hmm_postexec --on-event fish_postexec -a line
        set -l result $status
        set -q __hmm_wrapped; or __hmm_wrap
        if string match -qr '^#.*\z' -- $line
            if test -n "$__hmm_hash"; and string match -qr '^# .*\S' -- $line
                __hmm_offer --shell-question </dev/tty
            end
        else if test -z "$__hmm_ours"
            __hmm_ended $result "$__hmm_dir" $line
        end
    end

    function __hmm_widget
        set -l line (commandline | string collect)
        string match -qr '\S' -- $line; or return
        # hmm writes below the line, and the prompt is then drawn anew below that.
        # The repaint is queued first, since Ctrl-C ends this function.
        builtin echo >&2
        commandline --function repaint
        set -l answer (__hmm_call $line '' '' --shell-words </dev/tty)
        if set -q answer[2]
            set -g __hmm_outcome $answer[1]
            set -g __hmm_offered (string join -- \n $answer[2..-1] | string collect)
            commandline --replace -- $__hmm_offered
        end
        string repeat -N -n (count (fish_prompt)[2..]) \n >&2
    end

    function __hmm_wrap
        functions --query hmm; and return
        function hmm
            if contains -- --do $argv; or contains -- --fix $argv
                __hmm_offer $argv
            else
                command hmm $argv
            end
        end
        set -g __hmm_wrapped 1
    end
    __hmm_wrap

    if test -n "$__hmm_key"
        bind --mode default (string unescape -- $__hmm_key) __hmm_widget
        bind --mode insert (string unescape -- $__hmm_key) __hmm_widget
    end
end
