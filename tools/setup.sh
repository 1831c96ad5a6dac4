#!/bin/sh
# setup.sh TARGET...: installs the Debian packages that the make targets need, then makes them.
set -eu
cd "$(dirname "$0")/.."

case " $* " in
*" bench "*) groups='demo\|build\|test\|bench' ;;
*" lint "*) groups='demo\|build\|test\|lint' ;;
*" test "* | *" sanitize "* | *" fuzz "* | *" test-chunks "* | *" compat "*)
	groups='demo\|build\|test'
	;;
" demo ") groups=demo ;;
*) groups='demo\|build' ;;
esac

missing=
packages=$(sed -n "s/^\($groups\)://p" tools/packages.txt)
for package in $packages; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
		missing="$missing $package"
done

if [ -n "$missing" ]; then
	[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
	$as_root apt-get update
	# shellcheck disable=SC2086
	$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing
fi
exec make -j"$(nproc)" "$@"
