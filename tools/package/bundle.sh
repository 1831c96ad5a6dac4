#!/bin/bash
# bundle.sh ROOT OLD_BUILD CONDA ARCHIVE: turns the installation at ROOT into one that needs nothing of
# its host but glibc 2.28, and packs it. OLD_BUILD has the preloaded libraries as built with CONDA.
set -euo pipefail
root=$1 old=$2 conda=$3 archive=$4
licences=$root/share/doc/tracerun/licences
mkdir -p "$root/libexec" "$licences"

carry() {
	local package
	package=$(dpkg-query -S "*/$(basename "$(realpath "$1")")" | grep -m1 :amd64: | cut -d: -f1)
	cp -L "$1" "$root/libexec/${2:-}"
	cp "/usr/share/doc/$package/copyright" "$licences/$package"
}

mv "$root/bin/tracerun" "$root/libexec/tracerun.bin"
$CC -static -Os -s -D_GNU_SOURCE "$(dirname "$0")/bundle_start.c" -o "$root/bin/tracerun"
carry /lib64/ld-linux-x86-64.so.2 tracerun
for library in $(ldd "$root/libexec/tracerun.bin" | awk '$2 == "=>" { print $3 }'); do
	carry "$library"
done
# The first is opened for --counters. A site's MPI needs the rest, which must go with the carried libc.
for name in libpfm.so.4 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libresolv.so.2; do
	carry "$($CC -print-file-name=$name)"
done

cp -r "$old/lib" "$root"
# Under their own names, a program that opens libunwind would be given these.
cp -L "$conda/lib/libunwind-x86_64.so.8" "$root/lib/tracerun/unwinder.so"
cp -L "$conda/lib/libunwind.so.8" "$root/lib/tracerun/unwinder-base.so"
"$conda/bin/patchelf" --set-soname tracerun-unwinder.so "$root/lib/tracerun/unwinder.so"
"$conda/bin/patchelf" --replace-needed libunwind.so.8 unwinder-base.so "$root/lib/tracerun/unwinder.so"
"$conda/bin/patchelf" --set-soname unwinder-base.so "$root/lib/tracerun/unwinder-base.so"
cp /usr/share/doc/libunwind8/copyright "$licences/libunwind"

tar czf "$archive" --owner=0 --group=0 --numeric-owner --sort=name -C "$(dirname "$root")" "$(basename "$root")"
echo "wrote $archive"
