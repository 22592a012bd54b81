#!/usr/bin/env bash
# usage: scripts/lint.sh [--quick]
#
# Runs the linters that test.sh installs; any warning is an error. --quick leaves out clang-tidy,
# which takes minutes and needs a finished build in build/.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

step "Checking format, shell and Python"
find include src kernels tests docs/example bindings/{python,r}/src -regex '.*\.\(cpp\|hpp\|c\|h\|cl\)' -print0 |
  xargs -0 clang-format-14 --dry-run --Werror
find scripts tests -regex '.*\.\(sh\|sbatch\)' -print0 |
  xargs -0 shellcheck --external-sources .ci/run

tools=build/linters/bin
[[ -x $tools/pip ]] || /usr/bin/python3 -m venv build/linters
$tools/pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
$tools/ruff check scripts tests
$tools/ruff format --check scripts tests
$tools/mypy scripts
[[ ${1:-} != --quick ]] || exit 0

step "Running clang-tidy"
scripts/tidy.sh
