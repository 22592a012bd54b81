#!/usr/bin/env bash
# usage: scripts/platforms/macos.sh [FILE...]
#
# On Debian, after scripts/test.sh --quick: compiles the library's sources, or FILEs, for a Mac with
# Apple silicon, in build/macos/. Zig's package brings Clang, libc++ and the headers of macOS.
# Nothing is linked or run.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

folder=build/macos
[[ -x $folder/zig/bin/pip ]] || /usr/bin/python3 -m venv $folder/zig
$folder/zig/bin/pip install --quiet --disable-pip-version-check ziglang==0.17.1
# Only these, since the rest of /usr/include is Linux's.
mkdir -p $folder/include
ln -sft $folder/include /usr/include/{CL,boost,cereal,fmt,hwy,xxhash.h}
ln -sfn /usr/include/CL $folder/include/OpenCL # Apple's framework is not in Zig's package

(($# > 0)) || mapfile -t library < <(find src/{core,study,engine,nulls,analysis,api} -name '*.cpp')
step "Compiling for aarch64-macos"
export ZIG_GLOBAL_CACHE_DIR=$folder/cache ZIG_LOCAL_CACHE_DIR=$folder/cache
printf '%s\n' "${library[@]}" "$@" | xargs -P "$(nproc)" -I{} \
  $folder/zig/bin/python -m ziglang c++ -target aarch64-macos -std=c++20 -O0 -g0 -w \
  -fno-sanitize=undefined -DPERMSEA_VERSION='"0"' -I. -Iinclude -Isrc -Ibuild/src/engine \
  -isystem $folder/include -c {} -o $folder/last.o
step "All compiled"
