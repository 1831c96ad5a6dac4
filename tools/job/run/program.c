#include "tools/job/run/program.h"

#include "tools/base/files.h"
#include "tools/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifdef __x86_64__
enum {
	OWN_MACHINE = EM_X86_64
};
#else
enum {
	OWN_MACHINE = EM_AARCH64
};
#endif

char *program_find(const char *name, int *status, GError **error)
{
	char *path = g_find_program_in_path(name);
	bool is_here = g_file_test(name, G_FILE_TEST_EXISTS);

	if (path)
		return path;
	*status = is_here && strchr(name, '/') ? EXIT_NOT_EXECUTABLE : EXIT_NOT_FOUND;
	if (*status == EXIT_NOT_EXECUTABLE)
		fail(error, "cannot run %s: %s", name,
		     g_file_test(name, G_FILE_TEST_IS_DIR) ? "it is a folder"
							   : "it is not executable; try chmod +x");
	else if (is_here)
		fail(error, "%s: command not found; for the file in this folder, write ./%s", name,
		     name);
	else
		fail(error, "%s: %s", name,
		     strchr(name, '/') ? "no such file; check the path"
				       : "command not found; check its name and PATH");
	return NULL;
}

/* The loader's path; "" for a static program; NULL for a script, or a loader that is run itself. */
static const char *interpreter_of(Elf *elf)
{
	size_t count = 0, size = 0;
	const char *image = elf_rawfile(elf, &size);
	bool has_soname = false;

	if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count))
		return NULL;
	for (GElf_Phdr segment; count-- && gelf_getphdr(elf, (int)count, &segment);) {
		if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
			continue;
		if (segment.p_type == PT_INTERP &&
		    memchr(image + segment.p_offset, 0, segment.p_filesz))
			return image + segment.p_offset;

		Elf_Data *entries = segment.p_type != PT_DYNAMIC
					    ? NULL
					    : elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
								   segment.p_filesz, ELF_T_DYN);
		GElf_Dyn entry;
		for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
			has_soname |= entry.d_tag == DT_SONAME;
	}
	return has_soname ? NULL : "";
}

static const char *format_obstacle(int fd)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const char *interpreter = elf ? interpreter_of(elf) : NULL, *obstacle = NULL;
	GElf_Ehdr header;

	if (interpreter && !*interpreter)
		obstacle = "it is statically linked; link it dynamically";
	else if (interpreter && gelf_getehdr(elf, &header) && header.e_machine != OWN_MACHINE)
		obstacle = "it is built for another architecture; build it for this one";
	else if (interpreter && strstr(interpreter, "musl"))
		obstacle = "it uses musl; link it with glibc";
	elf_end(elf);
	return obstacle;
}

char *program_obstacle(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *obstacle = fd < 0 ? NULL : format_obstacle(fd);
	struct stat status;

	if (fd >= 0)
		close(fd);
	if (!obstacle && !stat(path, &status) &&
	    (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
	     ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
	     (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)))
		obstacle = "it is setuid, setgid or has capabilities, so the loader ignores "
			   "LD_PRELOAD; "
			   "run it as its owner, or run a plain copy";
	return obstacle ? g_strdup_printf("%s cannot be traced: %s", path, obstacle) : NULL;
}

char *installed_shim(GError **error)
{
	g_autofree char *path = installed_path("lib/libshim.so");

	if (access(path, R_OK))
		fail(error, "cannot read %s: %s; keep bin/ and lib/ together", path,
		     g_strerror(errno));
	else if (strpbrk(path, ": "))
		fail(error,
		     "LD_PRELOAD cannot name %s; move tracerun to a path with no space or colon",
		     path);
	else
		return g_steal_pointer(&path);
	return NULL;
}
