#!/bin/bash
# lttng.sh HELPER COMMAND...: runs COMMAND under one of LTTng-UST's preloaded helpers, such as
# cyg-profile-fast, with a session daemon of its own. It blocks rather than drop events.
set -eu
helper=$1
shift
mkdir out
export LTTNG_HOME=$PWD/out LTTNG_UST_ALLOW_BLOCKING=1

lttng-sessiond --no-kernel --quiet &
trap 'kill $!; wait' EXIT
for _ in $(seq 100); do lttng list >/dev/null 2>&1 && break; sleep .02; done
{
	lttng --no-sessiond create bench --output="$PWD/out/trace"
	lttng enable-channel --userspace --blocking-timeout=inf --subbuf-size=4M all
	lttng enable-event --userspace --all --channel=all
	lttng start
} >/dev/null
LD_PRELOAD=liblttng-ust-$helper.so "$@"
lttng destroy bench >/dev/null
