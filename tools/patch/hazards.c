#include "tools/patch/hazards.h"

#include "tools/symbols/elf_file.h"

#include <fnmatch.h>
#include <string.h>

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool is_among(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

static const char *file_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

bool hazard_is_tracer(const char *path)
{
	return strstr(path, "lib/tracerun/") ||
	       is_among(file_name(path),
			LIST("libshim.so", "libunwind-x86_64.so*", "linux-vdso*", "vgpreload_*"));
}

bool hazard_is_c_library(const char *path)
{
	return is_among(file_name(path),
			LIST("ld-*", "libc.so*", "libc-2.*", "libpthread[.-]*", "libdl[.-]*",
			     "librt[.-]*", "libgcc_s[.-]*", "libunwind.so*"));
}

const char *hazard_of_object(const char *path, const GArray *functions)
{
	if (hazard_is_c_library(path))
		return "tracerun and the unwinding of exceptions depend on them";
	if (is_among(file_name(path), LIST("lib[almt]san.so*", "libubsan.so*", "libclang_rt.*")))
		return "a sanitizer depends on them";
	for (guint i = 0; i < functions->len; i++) {
		const char *name = g_array_index(functions, struct elf_symbol, i).name;

		/* Those of OCaml, Haskell, Go, Java and JavaScript. */
		if (g_strv_contains(LIST("caml_main", "hs_init", "_cgo_panic", "JNI_CreateJavaVM",
					 "_ZN2v87Isolate10GetCurrentEv"),
				    name))
			return "their language's garbage collector reads return addresses";
	}
	return NULL;
}

const char *hazard_of_function(const char *linker_name)
{
	if (is_among(linker_name, LIST("_Unwind_*", "uw_*", "unw_*", "__unw_*", "_ZN9libunwind*")))
		return "the unwinding of exceptions depends on them";
	if (is_among(linker_name,
		     LIST("__[almt]san_*", "__sanitizer_*", "*__interceptor_*", "_Z*N6__[almt]san*",
			  "_Z*N11__sanitizer*", "_Z*N14__interception*")))
		return "a sanitizer depends on them";
	return NULL;
}

bool hazard_is_no_function(const char *linker_name)
{
	return is_among(linker_name,
			LIST("*.cold", "*.cold.*", "_start", "_init", "_fini", "frame_dummy",
			     "*register_tm_clones", "__do_global_dtors_aux",
			     "_dl_relocate_static_pie", "__x86*_thunk*", "__llvm_retpoline*",
			     "__morestack*", "__cyg_profile_func_*", "OUTLINED_FUNCTION_*"));
}

bool hazard_needs_caller(const char *path, const char *linker_name)
{
	return is_among(file_name(path), LIST("libc.so*", "libc-2.*", "libdl[.-]*")) &&
	       g_strv_contains(LIST("dlopen", "dlmopen", "dlsym", "dlvsym"), linker_name);
}
