# Completion of hmm for fish. `hmm /complete` knows what to offer.

function __hmm_complete
    set -l current (commandline --current-token --cut-at-cursor)
    set -l before (commandline --tokenize --current-process --cut-at-cursor)
    for line in (command hmm /complete $before[2..] "$current" 2>/dev/null </dev/null)
        switch $line
            case :files
                __fish_complete_path "$current"
            case :dirs
                __fish_complete_directories "$current"
            case '*'
                printf '%s\n' $line
        end
    end
end

complete --command hmm --no-files --keep-order --arguments '(__hmm_complete)'
