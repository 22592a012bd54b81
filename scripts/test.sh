#!/usr/bin/env bash
# usage: scripts/test.sh [FOLDER]
#
# Does what quickstart.sh does, then runs every test, the sanitizers and the linters. FOLDER, or
# PERMSEA_SHARED_DIR, holds data/, reference/ and cases/; the tests on those are skipped without it.
shared=${1:-${PERMSEA_SHARED_DIR:-}}
[[ -z $shared ]] || shared=$(realpath -e "$shared") || exit 2
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  step "Testing in $1/"
  ctest --output-on-failure --no-tests=error --parallel "$(nproc)" --test-dir "$@"
}

install_missing "${build_packages[@]}" "${test_packages[@]}"
options=(-DPERMSEA_TESTS=ON "-DPERMSEA_SHARED_DIR=$shared")
build_program "${options[@]}" -DPERMSEA_WERROR=ON
run_example
run_tests build

# -Og compiles in a fraction of the time. Open MPI and the OpenCL drivers do not free all that they
# hold at exit, and are unloaded before a leak could be traced to them. PoCL's compiler gives the
# thread that loads it a signal stack, which ASan would take for its own and fail to unmap.
build build/sanitize "${options[@]}" -DPERMSEA_SANITIZE=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-Og
ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0 UBSAN_OPTIONS=print_stacktrace=1 \
  run_tests build/sanitize --tests-regex '^(unit\..*|e2e\.(one_answer|usage))$'

scripts/lint.sh
step "All passed"
