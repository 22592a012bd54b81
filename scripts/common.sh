# shellcheck shell=bash
# What quickstart.sh, test.sh and lint.sh share: the packages of Debian 12, and how to build.
# Sourcing it enters the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034  # for the scripts that source this
build_packages=(
  cmake ninja-build g++ pkg-config libopenmpi-dev openmpi-bin ocl-icd-opencl-dev
  opencl-clhpp-headers libhdf5-dev libcli11-dev libfmt-dev libhwy-dev libboost-dev
  nlohmann-json3-dev zlib1g-dev libcereal-dev libxxhash-dev libfast-float-dev
  libutf8proc-dev libblosc-dev libdeflate-dev liblzf-dev libzstd-dev libcurl4-openssl-dev
  libzip-dev libpugixml-dev libmujs-dev librsvg2-dev libpango1.0-dev fonts-liberation2
)
test_packages=(
  ccache catch2 librandom123-dev pocl-opencl-icd oclgrind hdf5-tools iproute2 procps time
  slurmctld slurmd slurm-client munge
  python3-pytest python3-numpy python3-scipy python3-h5py python3-matplotlib python3-openpyxl
  r-bioc-rhdf5 poppler-utils snakemake fonts-dejavu-core
  clang libclang-rt-dev clang-format-14 clang-tidy shellcheck python3-venv
)
# Ubuntu has Chromium only as a snap, so the tests of the report's page are skipped there.
if grep -qx ID=debian /etc/os-release; then
  test_packages+=(chromium chromium-driver python3-selenium)
fi

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "error: this script needs Debian or Ubuntu. For other systems see docs/install.md." >&2
    exit 1
  fi
  local missing=() as_root=() package
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  step "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# build FOLDER [CMAKE_OPTION...]
build() {
  step "Building in $1/"
  CMAKE_GENERATOR=Ninja cmake -B "$@"
  cmake --build "$1" --parallel "$(nproc)"
}

# Clang builds it, so that the same objects serve the fuzz targets. These are the program, those
# targets, and the unit tests of the code that reads users' files.
build_sanitized() {
  step "Building in build/sanitize/"
  CC=clang CXX=clang++ CMAKE_GENERATOR=Ninja cmake -B build/sanitize -DPERMSEA_SANITIZE=ON \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS
  cmake --build build/sanitize --parallel "$(nproc)" --target permsea \
    fuzz_{ranks,sets,expression,classes,chip,h5ad,mtx,zarr,quant,design} test_{io,model,run,study,text}
}

run_example() {
  step "Running the example on two ranks"
  mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2 build/permsea preranked \
    --ranks inputs/ranks.rnk --sets inputs/sets.gmt --out run-example --overwrite
}
