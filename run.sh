#!/bin/sh
# Starts lifeleap, building it first if need be. Only shell built-ins run before the exec: start-up is timed.
case $0 in
*/*) root=${0%/*} ;;
*) root=. ;;
esac
[ -x "$root/target/release/lifeleap" ] || sh "$root/build.sh" lifeleap </dev/null >&2 || exit 1
exec "$root/target/release/lifeleap" "$@"
