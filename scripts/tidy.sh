#!/usr/bin/env bash
# usage: scripts/tidy.sh [FOLDER...]
#
# Runs clang-tidy on each folder's sources; by default on all but the bindings',
# which their own scripts give the headers for. Needs a finished build in build/.
# Nearly all of its time goes on the standard headers, so a folder is checked as one translation
# unit, and files whose private names clash with others' are taken out and checked together.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if (($# != 1)); then
  (($# > 0)) || mapfile -t folders < <(find src tests docs -name '*.cpp' -printf '%h\n' | sort -u)
  printf '%s\n' "$@" "${folders[@]}" | xargs -d '\n' -n 1 -P "$(nproc)" scripts/tidy.sh
  exit
fi

# The compiler's warnings are GCC's to give. Carets would bring a count of those hidden in headers.
tidy=(clang-tidy -p build --quiet --checks=-bugprone-suspicious-include
  --extra-arg=-w --extra-arg=-ferror-limit=0 --extra-arg=-fno-caret-diagnostics)
# Only the sanitized build has commands for the fuzz targets.
[[ $1 != tests/fuzz ]] ||
  tidy+=(--extra-arg={"-I$PWD"{,/include,/src},-DFUZZED_ROLE='"ranks"',-isystem/usr/include/hdf5/serial})
# Later versions add checks, and the code is kept clean under this one.
[[ $(clang-tidy --version) == *"version 14."* ]] || tidy+=('--warnings-as-errors=-*')

check() {
  local others=("${@:2}") found status=0
  found=$("${tidy[@]}" "${others[@]/#/--extra-arg=-include$PWD/}" "$1" 2>&1) || status=1
  if [[ $# -gt 1 && $found == *clang-diagnostic-error* ]]; then
    local file clashing=() rest=()
    for file; do
      if grep -q "$file:.*clang-diagnostic-error" <<<"$found"; then
        clashing+=("$file")
      else
        rest+=("$file")
      fi
    done
    ((${#clashing[@]} > 0 && ${#rest[@]} > 0)) || clashing=("${@:1:$#/2}") rest=("${@:$#/2+1}")
    status=0
    check "${clashing[@]}" || status=1
    check "${rest[@]}" || status=1
  elif [[ -n $found ]]; then
    echo "$found"
  fi
  return $status
}

check "$1"/*.cpp
