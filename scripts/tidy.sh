#!/usr/bin/env bash
# usage: scripts/tidy.sh [FOLDER...]
#
# Runs clang-tidy on the sources at and below each folder; by default on all but the bindings',
# which their own scripts give the headers for. Needs a finished build in build/.
# Nearly all of its time goes on the standard headers, so a folder is checked as one translation
# unit, and files whose private names clash with others' are taken out and checked together.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if (($# != 1)); then
  (($# > 0)) || set -- src/*/ tests/{unit,fuzz,catch_main.cpp} docs/example
  printf '%s\n' "$@" | xargs -d '\n' -n 1 -P "$(nproc)" scripts/tidy.sh
  exit
fi

# The compiler's warnings are GCC's to give. Carets would bring a count of those hidden in headers.
tidy=(clang-tidy --quiet)
flags=(-std=c++20 -w -ferror-limit=0 -fno-caret-diagnostics -DPERMSEA_VERSION='"0"' -DFUZZED_ROLE='"ranks"')
# The build has commands only for whole units, so every source gets all their folders of headers.
mapfile -t -O ${#flags[@]} flags < <(grep -oE -- ' (-I|-isystem )[^ ]+' build/compile_commands.json | tr -d ' ' | sort -u)
# Later versions add checks, and the code is kept clean under this one.
[[ $(clang-tidy --version) == *"version 14."* ]] || tidy+=('--warnings-as-errors=-*')

# as_one_unit CHECKS FILE...
as_one_unit() {
  local others=("${@:3}")
  "${tidy[@]}" "--checks=$1" "${others[@]/#/--extra-arg=-include$PWD/}" "$2" -- "${flags[@]}" 2>&1
}

check() {
  local found
  # With one cheap check, it does little more than parse.
  if (($# == 1)) || found=$(as_one_unit '-*,bugprone-bad-signal-to-kill-thread' "$@"); then
    as_one_unit -bugprone-suspicious-include "$@"
    return
  fi
  local file clashing=() rest=() status=0
  for file; do
    if grep -q "$file:.*clang-diagnostic-error" <<<"$found"; then
      clashing+=("$file")
    else
      rest+=("$file")
    fi
  done
  ((${#clashing[@]} > 0 && ${#rest[@]} > 0)) || clashing=("${@:1:$#/2}") rest=("${@:$#/2+1}")
  check "${clashing[@]}" || status=1
  check "${rest[@]}" || status=1
  return $status
}

mapfile -t files < <(find "$1" -name '*.cpp' | sort)
check "${files[@]}"
