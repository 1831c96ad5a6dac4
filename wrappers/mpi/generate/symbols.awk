# Reads the prototypes of every MPI. Prints SYMBOL(name, C function, binding) for each name that
# libshim.so wraps. The Fortran names are those that today's compilers use: lower case, with
# one underscore at the end.
BEGIN { FS = "|" }

function symbol(name, binding) {
	if (!exported[name]++)
		printf "SYMBOL(%s, %s, BINDING_%s)\n", name, $1, binding
}

{
	symbol($1, "C")
	symbol("P" $1, "PROFILING")
	if ($1 ~ /^MPI_T_|_(c2f|f2c)$/)
		next

	name = tolower($1)
	binding = $2 == "double" ? "FORTRAN_REAL" : "FORTRAN"
	large = sub(/_c$/, "", name) ? "large_" : ""
	if (!large)
		symbol(name "_", binding)
	symbol(name "_f08_" large, binding)
	if (/void/)
		symbol(name "_f08ts_" large, binding)
	if (name ~ /^mpi_(alloc_mem|win_allocate|win_allocate_shared|win_shared_query)$/)
		symbol(name "_cptr_", binding)
}
