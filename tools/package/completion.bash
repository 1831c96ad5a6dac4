# Bash completion for tracerun. Subcommands and options come from its --help.

_tracerun() {
	local word=${COMP_WORDS[COMP_CWORD]} subcommand='' help subcommands i

	help=$("$1" --help 2>/dev/null)
	subcommands=$(sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")
	if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$subcommands"; then
		subcommand=${COMP_WORDS[1]}
		help=$("$1" "$subcommand" --help 2>/dev/null)
	fi

	# An option's value is a file; the first other word starts the command to trace.
	for ((i = ${#subcommand} ? 2 : 1; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} != -* ]]; then
			[[ ${subcommand:-record} == record ]] || continue
			declare -F _command_offset >/dev/null && _command_offset $i
			return
		elif grep -qE -- " ${COMP_WORDS[i]//[^a-z-]/}(, --[a-z-]+)?[ =][A-Za-z|]+( |$)" <<<"$help"; then
			[[ ${COMP_WORDS[i + 1]} == = ]] && ((i++))
			((++i < COMP_CWORD)) || return 0
		fi
	done

	if [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$(grep -oE -- '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--.*')" -- "$word")
	elif [[ ${subcommand:-record} == record && $word != */* ]]; then
		((COMP_CWORD == 1)) || subcommands=
		mapfile -t COMPREPLY < <(compgen -W "$subcommands" -c -- "$word")
	fi
}

complete -o default -F _tracerun tracerun
