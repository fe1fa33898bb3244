#!/bin/sh
# Builds target/release/lifeleap, which run.sh starts, and target/release/snake. `build.sh lifeleap` builds only the first.
set -eu
cd "$(dirname "$0")"
only=${1:-}
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
if ! command -v cargo >/dev/null; then
    echo "build.sh: cargo was not found. Install Rust 1.89 or later (https://rustup.rs), then try again." >&2
    exit 1
fi
# With no libraries to load, a small job takes a quarter less time. That needs a static C library.
if [ "$(uname)" = Linux ] && [ -f "$(cc -print-file-name=libc.a)" ]; then
    set -- -C target-feature=+crt-static -C relocation-model=static
else
    set --
fi
cargo rustc --release --locked --target-dir target --bin lifeleap -- "$@"
[ "$only" = lifeleap ] || cargo build --release --locked --target-dir target --bin snake
