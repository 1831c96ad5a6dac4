#!/bin/sh
# deb.sh ROOT VERSION FOLDER: makes a Debian package in FOLDER of what is installed under ROOT.
set -eu
umask 022
folder=$(realpath "$3")
cd "$1"

binaries=$(find usr/bin usr/lib -type f \( -name tracerun -o -name '*.so' \))
# shellcheck disable=SC2086
strip --strip-unneeded $binaries
gzip -9n usr/share/man/man1/tracerun.1

# dpkg-shlibdeps insists on a source package's control file. MPI is no dependency: each module
# uses the one that the traced program has loaded.
mkdir debian DEBIAN
touch debian/control
# shellcheck disable=SC2086
depends=$(dpkg-shlibdeps --warnings=0 -O $binaries | sed -n 's/^shlibs:Depends=//p')
rm -r debian
# These are loaded at run time, where dpkg-shlibdeps cannot see them.
depends="$depends, libpfm4, libunwind8"

cat >DEBIAN/control <<END
Package: tracerun
Version: $2
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-The tracerun maintainers}
Section: devel
Priority: optional
Installed-Size: $(du -sk usr | cut -f1)
Depends: $depends
Suggests: otf2-tools
Description: tracer for MPI, OpenMP, pthread and I/O calls
 Traces an unmodified program to an OTF2 archive, keeps the trace when the
 job dies, and reports who waited for whom, how long and where.
END
chmod -R u=rwX,go=rX .
dpkg-deb --root-owner-group --build . "$folder"
