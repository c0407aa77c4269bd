#compdef pdconv
# Completion for pdconv, taken from its --help so that the two cannot disagree.

local listed='s/^  \([a-z]*\) .*/\1/p'
local -a names=(${(f)"$($words[1] --help | sed -n "/^Commands/,/^\$/$listed")"})
local name=${${(M)words[2]:#(${(~j:|:)names})}:-convert}

if [[ $words[CURRENT-1] == (-f|--format) ]]; then
	compadd -- ${(f)"$($words[1] $name --help | sed -n "/^Formats/,/^\$/$listed")"}
elif [[ $PREFIX == -* ]]; then
	compadd -- ${(f)"$($words[1] $name --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')"}
else
	((CURRENT == 2)) && compadd -a names
	_files
fi
