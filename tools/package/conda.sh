#!/bin/sh
# conda.sh FOLDER NAME...: makes those environments of conda-packages.txt in FOLDER, unless they are there.
set -eu
folder=$1
shift
for name; do
	packages=$(sed -n "s/^$name: //p" "$(dirname "$0")/conda-packages.txt")
	[ "$(cat "$folder/$name.made" 2>/dev/null)" = "$packages" ] && continue
	if ! command -v micromamba >/dev/null; then
		echo "This needs packages of conda-forge ($packages). Install micromamba, and run it again." >&2
		exit 1
	fi
	# shellcheck disable=SC2086
	micromamba create -q -y -p "$folder/$name" --override-channels -c conda-forge $packages
	echo "$packages" >"$folder/$name.made"
done
