#!/usr/bin/env bash
# usage: scripts/fuzz.sh [SECONDS]
#
# Builds the fuzz targets of the readers in build/sanitize/, and runs each for SECONDS (default 60).
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" catch2 clang libclang-rt-dev
build_sanitized
for target in build/sanitize/fuzz_*; do
  role=${target##*_}
  step "Fuzzing $role"
  folders=("build/fuzz/corpus/$role")
  mkdir -p "${folders[0]}"
  [[ ! -d tests/fuzz/seeds/$role ]] || folders+=("tests/fuzz/seeds/$role")
  "$target" -seed=1 "-max_total_time=${1:-60}" -verbosity=0 -artifact_prefix=build/fuzz/ "${folders[@]}"
done
