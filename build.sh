#!/bin/sh
# Builds target/release/lifeleap, which run.sh starts.
set -eu
cd "$(dirname "$0")"
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
if ! command -v cargo >/dev/null; then
    echo "build.sh: cargo was not found. Install Rust 1.89 or later (https://rustup.rs), then try again." >&2
    exit 1
fi
exec cargo build --release --locked --target-dir target
