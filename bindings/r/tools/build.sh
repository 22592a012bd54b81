#!/bin/sh
# Builds permsea.so, and the painter that it loads. R runs this in src/, through the Makefile.
#
# tools/library holds permsea's sources: links to them in a checkout, and copies in a source
# package. PERMSEA_CMAKE_OPTIONS adds options for CMake, parted by spaces.
set -eu
package=$(cd .. && pwd)
unset MAKEFLAGS  # CMake runs a make of its own.

# lacks WHAT DEBIAN_PACKAGE CONDA_PACKAGE
lacks() {
  cat >&2 <<EOF

error: permsea needs $1, which was not found
  On Debian or Ubuntu:  sudo apt-get install $2
  With conda:           conda install -c conda-forge $3
  If it is in an unusual place, add that place to CMAKE_PREFIX_PATH.

EOF
}

if ! command -v cmake >/dev/null; then
  lacks CMake cmake cmake
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cp -RL "$package/tools/library/." "$work"
mkdir "$work/r"
cp ./*.cpp ./*.hpp "$package/tools/CMakeLists.txt" "$work/r"

# shellcheck disable=SC2086  # The options are to be split.
if ! cmake -S "$work" -B "$work/build" -DPERMSEA_MPI=OFF -DPERMSEA_R_SOURCES=r \
  "-DR_INCLUDE_DIR=$R_INCLUDE_DIR" \
  "-DCPP11_INCLUDE_DIR=$("$R_HOME/bin/Rscript" --vanilla -e 'cat(find.package("cpp11"))')/include" \
  "-DCMAKE_PREFIX_PATH=${CONDA_PREFIX:-}" ${PERMSEA_CMAKE_OPTIONS:-} 2>"$work/errors"; then
  cat "$work/errors" >&2
  case $(cat "$work/errors") in
    *CL/opencl.hpp*) lacks "OpenCL's C++ header" opencl-clhpp-headers clhpp ;;
    *OpenCL*) lacks "an OpenCL loader" ocl-icd-opencl-dev "ocl-icd opencl-headers" ;;
    *fmt*) lacks "the fmt library" libfmt-dev fmt ;;
    *hwy*) lacks "the Highway library" libhwy-dev libhwy ;;
    *boost/math*) lacks Boost.Math libboost-dev libboost-headers ;;
    *cereal*) lacks cereal libcereal-dev cereal ;;
    *xxhash*) lacks xxHash libxxhash-dev xxhash ;;
    *HDF5*) lacks HDF5 libhdf5-dev hdf5 ;;
    *ZLIB*) lacks zlib zlib1g-dev zlib ;;
    *nlohmann*) lacks nlohmann-json nlohmann-json3-dev nlohmann_json ;;
    *fast_float*) lacks fast_float libfast-float-dev fast_float ;;
    *UTF8PROC*) lacks utf8proc libutf8proc-dev libutf8proc ;;
    *blosc*) lacks Blosc libblosc-dev blosc ;;
    *deflate*) lacks libdeflate libdeflate-dev libdeflate ;;
    *lzf*) lacks LibLZF liblzf-dev liblzf ;;
    *zstd*) lacks Zstandard libzstd-dev zstd ;;
    *CURL*) lacks libcurl libcurl4-openssl-dev libcurl ;;
    *LIBZIP*) lacks libzip libzip-dev libzip ;;
    *PUGIXML*) lacks pugixml libpugixml-dev pugixml ;;
    *MUJS*) lacks MuJS libmujs-dev mujs ;;
    *PkgConfig*) lacks "pkg-config, librsvg and Pango" "pkg-config librsvg2-dev" "pkg-config librsvg" ;;
    *"CMake "*" or higher"*) lacks "CMake 3.22 or later" cmake cmake ;;
    *COMPILER*) lacks "a C++20 compiler" g++ cxx-compiler ;;
  esac
  exit 1
fi

# Each compiler can take a gigabyte, and the machine may be a login node.
jobs=$(nproc)
cmake --build "$work/build" --target permsea_r \
  --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 4 ? jobs : 4))}"
cp "$work/build/permsea.so" "$work/build/libpermsea_painter.so" .
