# Reads calls.table, then one MPI's prototypes. Prints the C wrapper of every function.
BEGIN {
	FS = "|"
	functions = 0
	print "/* Generated from mpi.h and wrappers/mpi/calls.table. */"
	print "#include \"wrappers/mpi/module/hooks.h\""
}

FNR == NR && /^(#|$)/ { next }

FNR == NR && /^\t/ {
	match($0, /[a-z]+/)
	key = rows SUBSEP substr($0, RSTART, RLENGTH)
	earlier = key in field ? field[key] ";\n\t" : ""
	field[key] = earlier substr($0, RSTART + RLENGTH + 1)
	next
}

FNR == NR {
	split($0, heading, ":")
	pattern[++rows] = "^(" heading[1] ")$"
	if (heading[2] != "")
		field[rows, "names"] = heading[2]
	next
}

# The field of the last row that matches the current function and has it.
function lookup(key, otherwise,    row) {
	for (row = rows; row > 0; row--)
		if ((row, key) in field && plain_name ~ pattern[row])
			return field[row, key]
	return otherwise
}

# Sets `parameters` and `arguments`. A variable list is passed on as far as registers hold it.
function read_parameters(    names, i, name, comma) {
	split(lookup("names"), names, " ")
	parameters = arguments = ""
	for (i = 3; i <= NF; i++) {
		name = (i - 2) in names ? names[i - 2] : "a" (i - 2)
		if ($i == "...") {
			parameters = parameters ", long v1, long v2, long v3, long v4, long v5"
			arguments = arguments ", v1, v2, v3, v4, v5"
		} else {
			parameters = parameters comma "__typeof__(" $i ") " name
			arguments = arguments comma name
		}
		comma = ", "
	}
	last_argument = name
}

function statement(indent, text) {
	if (text != "")
		print indent text ";"
}

function print_wrapper(    outcome) {
	print lookup("inline") == "yes" ? "\n__attribute__((flatten, hot))" : ""
	printf "static %s wrap_%s(%s)\n{\n", $2, $1, NF == 2 ? "void" : parameters
	print "\tstruct mpi_call call;"
	statement("\t", lookup("first"))
	printf "\tbool outermost = call_begin(&call, &mpi_functions[%d], CALL_SITE, CALL_FRAME);\n", \
		functions
	printf "\t__typeof__(%s) *next = call.next;\n", $1
	print "\tif (!outermost) {"
	statement("\t\t", lookup("nested"))
	printf "\t\treturn next(%s);\n\t}\n", arguments
	if ($NF == "MPI_Request *" && lookup("after") != "")
		printf "\tcall_makes_request(&call, %s, %d);\n", last_argument, plain_name ~ /_init$/
	statement("\t", lookup("before"))
	printf "\t%s returned = next(%s);\n", $2, arguments
	outcome = lookup("before") lookup("after") == "" ? "MPI_SUCCESS" : "returned"
	printf "\t%scall_returned(&call, %s);\n", \
		lookup("always") lookup("after") == "" ? "" : "int result = ", outcome
	statement("\t", lookup("always"))
	if (lookup("after") != "")
		print "\tif (result == MPI_SUCCESS) {\n\t" lookup("after") ";\n\t}"
	print "\tcall_end(&call);"
	statement("\t", lookup("last"))
	print "\treturn returned;\n}"
}

{
	plain_name = tolower($1)
	sub(/^mpix?_/, "", plain_name)
	sub(/_c$/, "", plain_name)
	read_parameters()
	print_wrapper()
	table = table sprintf("\tFUNCTION(\"%s\", wrap_%s, %s, %s),\n", $1, $1, \
		lookup("role", "FUNCTION"), lookup("kind", "ORDINARY"))
	functions++
}

END { printf "\nstruct mpi_function mpi_functions[] = {\n%s\t{ .wrapper = NULL },\n};\n", table }
