# Fills in the manual page from the tables: manual.awk commands.def options.def tracerun.1.in
function roff(text) {
	gsub(/-/, "\\-", text)
	return text
}

BEGIN { FS = "\"" }

/^COMMAND\(/ {
	name = substr($1, 9, length($1) - 10)
	commands = commands ".TP\n\\fB" name "\\fR " roff($2) "\n" roff($4) ".\n"
}

/^OPTION\(/ {
	letter = match($3, /'.'/) ? "\\fB\\-" substr($3, RSTART + 1, 1) "\\fR, " : ""
	argument = NF > 5 ? " \\fI" roff($4) "\\fR" : ""
	variable = "TRACERUN_" toupper($2)
	gsub(/-/, "_", variable)
	options = options ".TP\n" letter "\\fB\\-\\-" roff($2) "\\fR" argument "  (" variable ")\n" roff($(NF - 1)) ".\n"
}

FILENAME ~ /\.def$/ { next }
$0 == "@COMMANDS@" { printf "%s", commands; next }
$0 == "@OPTIONS@" { printf "%s", options; next }
{ gsub(/@VERSION@/, version); print }
