#!/usr/bin/env bash
# usage: scripts/test.sh [--quick] [FOLDER]
#
# Does what quickstart.sh does, then runs every test, a build without MPI, the Python and R packages,
# the sanitizers, the fuzz targets and the linters. --quick only builds, and runs the quick tests and
# linters.
#
# FOLDER, or PERMSEA_SHARED_DIR, holds the real data; the tests on it are skipped without it. Every
# skip is listed at the end. Where CI is set, one that tests/e2e/conftest.py does not expect fails.
quick=false
[[ ${1:-} != --quick ]] || { quick=true && shift; }
shared=${1:-${PERMSEA_SHARED_DIR:-}}
[[ -z $shared ]] || shared=$(realpath -e "$shared") || exit 2
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  step "Testing in $1/"
  ctest --output-on-failure --no-tests=error --parallel "$(nproc)" --test-dir "$@"
}

finish() {
  step "Skipped"
  find build -maxdepth 2 -name 'skipped-*.txt' -exec cat {} + | sort -u | grep . || echo nothing
  step "All passed"
  exit
}

install_missing "${build_packages[@]}" "${test_packages[@]}"
rm -f build/skipped-*.txt build/sanitize/skipped-*.txt
options=(-DPERMSEA_TESTS=ON "-DPERMSEA_SHARED_DIR=$shared")
# The packages compile the library again, and find its objects in this cache.
export CCACHE_DIR=$PWD/build/ccache CCACHE_BASEDIR=$PWD PERMSEA_SHARED_DIR=$shared
strict=(-DPERMSEA_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
if $quick; then
  build build "${options[@]}" "${strict[@]}" -DPERMSEA_MPI=ON
  run_tests build --build-config quick --label-regex quick
  scripts/lint.sh --quick
  finish
fi

# The two builds differ in three small files, so they take turns in one folder.
build build "${options[@]}" "${strict[@]}" -DPERMSEA_MPI=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
run_tests build --tests-regex '^e2e\.library$'
build build -DPERMSEA_MPI=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=OFF
run_example
scripts/lint.sh --quick

# These take what the tests leave of the processors.
set -m # so that the job has a process group of its own
nice -n 19 bash -c 'source scripts/common.sh; build_sanitized; scripts/tidy.sh' scripts/test.sh \
  </dev/null >build/background.log 2>&1 &
background=$!
set +m
trap 'kill -- -$background 2>/dev/null || true' EXIT

run_tests build
CMAKE_CXX_COMPILER_LAUNCHER=ccache scripts/test-python.sh
CMAKE_CXX_COMPILER_LAUNCHER=ccache scripts/test-r.sh

step "Waiting for the sanitized build and clang-tidy"
wait $background || { grep -v '^\[' build/background.log && false; }
trap - EXIT

# Open MPI and the OpenCL drivers do not free all that they hold at exit, and are unloaded before a
# leak could be traced to them. PoCL's compiler gives the thread that loads it a signal stack, which
# ASan would take for its own and fail to unmap.
export ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0 UBSAN_OPTIONS=print_stacktrace=1
run_tests build/sanitize --tests-regex '^(unit\.(io|model|run|study|text)|e2e\.anndata)$'
scripts/fuzz.sh 2
finish
