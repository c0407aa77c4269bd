# shellcheck shell=bash
# Completion for pdconv, taken from its --help so that the two cannot disagree.

_pdconv_listed() {
	"${@:2}" --help 2>/dev/null | sed -n "/^$1/,/^\$/s/^  \([a-z]*\) .*/\1/p"
}

_pdconv() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
	local program=${1/#\~\//$HOME/} commands command=convert
	commands=$(_pdconv_listed Commands "$program")
	if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
		command=${COMP_WORDS[1]}
	fi

	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]} # bash splits --format=json
	if [[ $previous == -f || $previous == --format ]]; then
		choices=$(_pdconv_listed Formats "$program" "$command")
	elif [[ $word == -* ]]; then
		choices=$("$program" "$command" --help 2>/dev/null |
			sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
	elif ((COMP_CWORD == 1)); then
		choices=$commands$'\n'$(compgen -f -- "$word")
	fi
	mapfile -t COMPREPLY < <(while read -r choice; do
		[[ $choice && $choice == "$word"* ]] && printf '%s\n' "$choice"
	done <<<"$choices")
}

complete -o default -o filenames -F _pdconv pdconv
