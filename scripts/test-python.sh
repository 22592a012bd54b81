#!/usr/bin/env bash
# usage: scripts/test-python.sh
#
# Builds and repairs the Python wheel into build-wheel/repaired/, installs it in a new environment
# outside the checkout, and runs its tests and linters. The tests compare it with build/permsea,
# which must exist. PERMSEA_SHARED_DIR names the real data, as for test.sh.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" python3-dev python3-venv pocl-opencl-icd clang-tidy
scratch=$(mktemp -d)
trap 'wait; rm -rf "$scratch"' EXIT
package=$PWD/bindings/python
tools=$scratch/tools/bin
user=$scratch/user/bin

step "Building the wheel"
/usr/bin/python3 -m venv "$scratch/tools"
/usr/bin/python3 -m venv --without-pip "$scratch/user"
# install FOLDER ARGUMENT...
install() { "$tools/pip" --python "$1/python" install --quiet --no-compile "${@:2}"; }
export PIP_DISABLE_PIP_VERSION_CHECK=1
{
  install "$tools" auditwheel==6.8.2 patchelf==0.19.3.0 ruff==0.17.8 mypy==2.5.0 'nanobind>=3.1,<4'
  install "$user" --requirement "$package/tests/requirements.txt"
} &
installing=$!
# With the compiler, the flags and the depth of build/, a compiler cache serves both.
CXX=${CXX:-c++} "$tools/pip" wheel --quiet --no-deps --wheel-dir "$scratch/plain" . \
  --config-settings build-dir=build-wheel --config-settings cmake.define.PERMSEA_WERROR=ON
wait $installing

step "Repairing and installing the wheel"
rm -rf build-wheel/repaired
PATH=$tools:$PATH auditwheel repair --zip-compression-level 1 --wheel-dir build-wheel/repaired \
  "$scratch"/plain/*.whl 2>"$scratch/log" || { cat "$scratch/log" && false; }
install "$user" build-wheel/repaired/*.whl

step "Testing the wheel"
{
  headers=$("$tools/python" -c 'import nanobind as n, sysconfig as s
print(n.include_dir(), s.get_path("include"), sep=":")')
  CPLUS_INCLUDE_PATH=$headers scripts/tidy.sh bindings/python/src
  "$tools/ruff" check --no-cache "$package"
  "$tools/ruff" format --no-cache --check "$package"
  "$tools/mypy" --python-executable "$user/python" --cache-dir "$scratch/mypy" "$package"/permsea*
} >"$scratch/log" 2>&1 &
linting=$!
# tests/e2e/conftest.py finds the real data, and judges skips.
PERMSEA=$PWD/build/permsea PERMSEA_SKIPPED=$PWD/build/skipped-python.txt PYTHONPATH=tests/e2e \
  MPLBACKEND=agg \
  "$user/pytest" -q -rs -p conftest -p no:cacheprovider --disable-warnings "$package/tests"
wait $linting || { cat "$scratch/log" && false; }
