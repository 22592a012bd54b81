#!/usr/bin/env bash
# usage: scripts/platforms/aarch64.sh
#
# On x86-64 Debian, after scripts/test.sh --quick: builds permsea for 64-bit Arm in build/aarch64/,
# runs it under QEMU, and compares what it writes with what build/permsea does, byte for byte. Arm's
# libraries are unpacked into that folder, so the machine's own are left alone.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

install_missing g++-aarch64-linux-gnu qemu-user mmdebstrap
folder=$PWD/build/aarch64
root=$folder/root
if [[ ! -d $root ]]; then
  step "Unpacking Arm's libraries"
  libraries=$(printf '%s\n' libc6-dev "${build_packages[@]}" | grep -E '^lib|-dev$|-headers$' |
    grep -v mpi | paste -sd,)
  mkdir -p "$folder"
  # shellcheck disable=SC1091  # the system's own file
  mmdebstrap --variant=extract --architectures=arm64 --include="$libraries" \
    "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$root.new"
  # Absolute links would lead out of the folder.
  find "$root.new" -type l -lname '/*' -printf '%l %p\n' |
    while read -r target link; do ln -sfnr "$root.new$target" "$link"; done
  mv "$root.new" "$root"
fi

export PKG_CONFIG_SYSROOT_DIR=$root
export PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig
build "$folder" -DPERMSEA_TESTS=OFF -DPERMSEA_MPI=OFF -DPERMSEA_WERROR=ON \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$root" \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
  -DHDF5_C_COMPILER_EXECUTABLE=/bin/false

step "Comparing the two programs"
/usr/bin/python3 -B tests/e2e/compare_programs.py qemu-aarch64 -L "$root" "$folder/permsea"
