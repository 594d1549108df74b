#compdef hmm
# Completion of hmm for zsh. `hmm /complete` knows what to offer.

local line
local -a candidates
for line in ${(f)"$(command hmm /complete "${(@Q)words[2,CURRENT]}" 2>/dev/null </dev/null)"}; do
	case $line in
	:files) _files; return ;;
	:dirs) _files -/; return ;;
	*) candidates+=("${${line//:/\\:}/$'\t'/:}") ;;
	esac
done
_describe -V hmm candidates
