# Reads module/header.h, preprocessed with -dD. Prints ABI=FOLDER, where the folder holds mpi.h.
!folder && /^#.*\/mpi\.h"/ {
	split($0, quoted, "\"")
	folder = substr(quoted[2], 1, length(quoted[2]) - length("/mpi.h"))
}

$1 == "#define" && $2 == "TRACERUN_MPI_ABI" { print $3 "=" folder }
