#compdef pdconv
# Completion for pdconv, taken from its --help so that the two cannot disagree.

local listed='s/^  \([a-z]*\) .*/\1/p' option=$words[CURRENT-1]
local -a program=(${(Q)~words[1]})
local -a names=(${(f)"$($program --help 2>/dev/null | sed -n "/^Commands/,/^\$/$listed")"})
local name=${${(M)words[2]:#(${(~j:|:)names})}:-convert}
local help=$($program $name --help 2>/dev/null)

compset -P 1 '--*=' && option=${IPREFIX%=}

if [[ $option == (-f|--format) ]]; then
	compadd -- ${(f)"$(sed -n "/^Formats/,/^\$/$listed" <<<$help)"}
elif [[ $PREFIX == -* ]]; then
	compadd -- ${(f)"$(sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' <<<$help)"}
else
	((CURRENT == 2)) && [[ -z $IPREFIX ]] && compadd -a names
	_files
fi
