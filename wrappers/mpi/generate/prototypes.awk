# Reads a preprocessed mpi.h. Prints one line for each function: NAME|RESULT|PARAMETER TYPE|...

function trim(text) {
	sub(/^ +/, "", text)
	sub(/ +$/, "", text)
	return text
}

# "const int counts[]" gives "const int []". A parameter need not have a name.
function type_of(parameter,    brackets, words) {
	if (match(parameter, /\[.*/)) {
		brackets = substr(parameter, RSTART)
		parameter = substr(parameter, 1, RSTART - 1)
	}
	words = parameter = trim(parameter)
	sub(/^const /, "", words)
	if (words ~ /[ *][A-Za-z0-9_]+$/)
		sub(/[A-Za-z0-9_]+$/, "", parameter)
	return trim(parameter brackets)
}

function print_prototype(    part, word, parameters, count, line, i) {
	gsub(/[ \t]+/, " ")
	gsub(/__attribute__ ?\(\(([^()]|\([^()]*\))*\)\)|extern /, "")
	if (/typedef/ || !match($0, /[A-Za-z0-9_]+ MPIX?_[A-Z_]+[a-z][a-z0-9_]* ?\([^()]*\) *$/))
		return
	split(substr($0, RSTART), part, /[()]/)
	split(part[1], word, " ")
	if (seen[word[2]]++)
		return
	line = word[2] "|" word[1]
	count = trim(part[2]) == "void" ? 0 : split(part[2], parameters, ",")
	for (i = 1; i <= count; i++)
		line = line "|" type_of(parameters[i])
	print line
}

{
	gsub(/"[^"]*"/, "")
	pieces = split(unfinished " " $0, declarations, ";")
	unfinished = declarations[pieces]
	for (piece = 1; piece < pieces; piece++) {
		$0 = declarations[piece]
		print_prototype()
	}
}
