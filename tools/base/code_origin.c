#include "tools/base/code_origin.h"

#include <glib.h>
#include <string.h>

static const char *const runtimes[] = {
	"ld-*",           "linux-vdso*",     "libc.so*",        "libm.so*",       "libmvec.so*",
	"libpthread.so*", "libdl.so*",       "librt.so*",       "libgcc_s.so*",   "libstdc++.so*",
	"libc++*.so*",    "libgfortran.so*", "libatomic.so*",   "libgomp*.so*",   "libomp.so*",
	"libiomp5.so*",   "libtbb*.so*",     "libjemalloc.so*", "libtcmalloc*",   "libmpi*.so*",
	"libopen-*.so*",  "mca_*.so",        "libmca_*",        "libpmi*.so*",    "libevent*.so*",
	"libhwloc.so*",   "libucm.so*",      "libucp.so*",      "libucs.so*",     "libuct*.so*",
	"libfabric.so*",  "libhdf5*.so*",    "libnetcdf*.so*",  "libpnetcdf.so*", "python",
	"python3*",       "libpython*.so*",  "MPI.*.so",        "libOpenCL.so*",  "libpocl*.so*",
	"libcuda.so*",    "libcudart.so*",   "libcupti.so*",
};

/* Its bin/ and lib/ lie beside a folder that lists its packages. */
static bool is_in_conda_environment(const char *path, const char *slash)
{
	g_autofree char *list = g_strdup_printf("%.*s/../conda-meta", (int)(slash - path), path);

	return g_file_test(list, G_FILE_TEST_IS_DIR);
}

enum code_origin code_origin_of_module(const char *path)
{
	const char *slash = strrchr(path, '/');

	for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
		if (g_pattern_match_simple(runtimes[i], slash ? slash + 1 : path))
			return CODE_RUNTIME;
	if (strstr(path, "/lib-dynload/"))
		return CODE_RUNTIME;
	if (!slash || g_str_has_prefix(path, "/lib") || g_str_has_prefix(path, "/bin/") ||
	    g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/usr/bin/") ||
	    strstr(path, "/site-packages/") || strstr(path, "/dist-packages/") ||
	    is_in_conda_environment(path, slash))
		return CODE_INSTALLED;
	return CODE_OWN;
}

bool code_is_system_header(const char *path)
{
	return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib/") ||
	       strstr(path, "/include/c++/") || g_str_has_prefix(path, "/rustc/");
}
