# Reads one MPI's prototypes. Prints an mpi.h for the standard ABI, without the functions whose
# types that leaves to each MPI or to Fortran. A callback is only passed on, so any pointer will do.
BEGIN {
	FS = "|"
	print "#include \"wrappers/mpi/module/standard_abi.h\""
}

!/^MPIX_|^MPI_T_|MPI_Fint|MPI_F08/ {
	gsub(/MPI_[A-Za-z_]*_function(_c)?/, "void")
	parameters = NF == 2 ? "void" : $3
	for (i = 4; i <= NF; i++)
		parameters = parameters ", " $i
	printf "%s %s(%s);\n%s P%s(%s);\n", $2, $1, parameters, $2, $1, parameters
}
