#!/bin/sh
# Builds target/release/lifeleap, which run.sh starts, and target/release/snake. `build.sh lifeleap` builds only the first.
# The GPU engine is built in where there is a GPU, or as LIFELEAP_GPU says: on or off.
set -eu
cd "$(dirname "$0")"
only=${1:-}
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
if ! command -v cargo >/dev/null; then
    echo "build.sh: cargo was not found. Install Rust 1.89 or later (https://rustup.rs), then try again." >&2
    exit 1
fi

has_gpu() {
    # Every Mac has one, and nearly every PC under Windows.
    case $(uname) in Darwin | MINGW* | MSYS* | CYGWIN*) return 0 ;; esac
    # NVIDIA's driver, any other that can compute, and Windows's under WSL.
    for device in /dev/nvidia[0-9]* /dev/dri/renderD* /dev/dxg; do
        [ -e "$device" ] || continue
        PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -q 'libvulkan\.so\.1' && return 0
        echo "build.sh: there is a GPU, but no Vulkan loader (libvulkan.so.1), so its engine is left out." >&2
        break
    done
    return 1
}

case ${LIFELEAP_GPU:-} in
on) features=gpu ;;
off) features= ;;
'') if has_gpu; then features=gpu; else features=; fi ;;
*)
    echo "build.sh: LIFELEAP_GPU must be on or off." >&2
    exit 2
    ;;
esac

build() {
    # With no libraries to load, a small job takes a quarter less time. That needs a static C library, and no GPU's driver.
    set --
    if [ "$(uname)" = Linux ]; then
        if [ -n "$features" ]; then
            set -- -C relocation-model=static
        elif [ -f "$(cc -print-file-name=libc.a)" ]; then
            set -- -C target-feature=+crt-static -C relocation-model=static
        fi
    fi
    cargo rustc --release --locked --target-dir target --features "$features" --bin lifeleap -- "$@"
}

if [ -z "$features" ] || [ -n "${LIFELEAP_GPU:-}" ]; then
    build
elif ! build; then
    echo "build.sh: trying again without the GPU engine." >&2
    features=
    build
fi
[ "$only" = lifeleap ] || cargo build --release --locked --target-dir target --features "$features" --bin snake
