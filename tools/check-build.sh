#!/bin/sh
# Names what the build needs and lacks, and fails if there is any. CC and PKG_CONFIG are make's.
status=0

lacks() {
	echo "tracerun needs $1. Install $2 on Debian, or $3 on RHEL." >&2
	status=1
}

compiles() {
	# shellcheck disable=SC2086
	printf '%s\n' "$@" | $CC $CPPFLAGS -fsyntax-only -x c - 2>/dev/null
}

library() {
	found=$($PKG_CONFIG --modversion "$1" 2>/dev/null)
	$PKG_CONFIG --atleast-version="$2" "$1" 2>/dev/null ||
		lacks "$1 $2 or later, and found ${found:-none}" "$3" "$4"
}

if ! compiles '#if !defined(__clang__) && __GNUC__ < 8' '#error' '#endif'; then
	lacks "gcc 8 or later, or clang, and CC=$CC is neither" gcc gcc
elif ! compiles '#include <features.h>' '#if !__GLIBC_PREREQ(2, 28)' '#error' '#endif'; then
	lacks "the headers of glibc 2.28 or later" libc6-dev glibc-devel
elif ! $PKG_CONFIG --version >/dev/null 2>&1; then
	lacks pkg-config pkg-config pkgconf-pkg-config
else
	library otf2 3.0 libopen-trace-format2-dev "OTF2 from its source, with PKG_CONFIG_PATH set to it,"
	library glib-2.0 2.56 libglib2.0-dev glib2-devel
	library json-c 0.13 libjson-c-dev json-c-devel
	library libdw 0.188 libdw-dev elfutils-devel
	library zlib 1.2 zlib1g-dev zlib-devel
	library libtraceevent 1.3 libtraceevent-dev libtraceevent-devel
	compiles '#include <libiberty/demangle.h>' || compiles '#include <demangle.h>' ||
		lacks libiberty libiberty-dev binutils-devel
	compiles '#include <perfmon/pfmlib.h>' || lacks libpfm4 libpfm4-dev libpfm-devel
	compiles '#include <Zydis/Zydis.h>' 'void *decoder = ZydisDecoderDecodeInstruction;' ||
		lacks 'Zydis 4' libzydis-dev 'Zydis from its source'
	compiles '#include <libunwind.h>' || lacks libunwind libunwind-dev "EPEL's libunwind-devel"
fi
[ $status = 0 ] ||
	echo "On Debian, tools/setup.sh installs them all. Without root, use the bundle: see docs/installing.md." >&2
exit $status
