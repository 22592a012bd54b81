#!/usr/bin/env bash
# On Debian 12, as root or with sudo: installs the packages that are missing, builds
# build/permsea, and runs the example in inputs/ under mpirun.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}"
build build -DPERMSEA_TESTS=OFF
run_example
echo "Open run-example/report.html, or read run-example/results.tsv."
