# Reads callgrind's output, written with --compress-strings=no, and prints the instructions in
# tracerun's libraries as a percentage of the program's own. MPI's are neither: it spins.
/^ob=/ { object = $0 }
/^calls=/ { getline; next }
/^[0-9+*-]/ {
	if (object ~ /libshim\.so|\/lib\/tracerun\//)
		ours += $2
	else if (object !~ /mpi|open-pal|open-rte|pmix|libevent|hwloc|\/ld-linux|\/libc\.so/)
		own += $2
}
END { printf "%.4f\n", 100 * ours / own }
