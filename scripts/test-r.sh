#!/usr/bin/env bash
# usage: scripts/test-r.sh
#
# Builds the R source package into build/r/, checks and lints it, and compares it with build/permsea,
# which must exist. PERMSEA_SHARED_DIR holds the real data; the tests on it are skipped without it.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" clang-tidy make hdf5-tools clang-format-14 shellcheck r-base-core \
  r-cran-{cpp11,data.table,lintr,matrix,png,seuratobject,tinytest} \
  r-bioc-{edger,singlecellexperiment} python3-{scipy,h5py}

top=$PWD
rm -rf build/r
mkdir -p build/r/tmp
export PERMSEA=$top/build/permsea R_LIBS=$top/build/r/permsea.Rcheck${R_LIBS:+:$R_LIBS}
# With the compiler, flags, locale and relative paths of build/, ccache has the library's objects.
export CMAKE_GENERATOR=Ninja CCACHE_BASEDIR=$top TMPDIR=$top/build/r/tmp
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' build/CMakeCache.txt)
export PERMSEA_CMAKE_OPTIONS="-DPERMSEA_WERROR=ON -DCMAKE_CXX_COMPILER=$compiler"

step "Checking the R package"
cd build/r
R CMD build "$top/bindings/r"
# The check would otherwise fetch the repositories' lists of packages.
echo 'options(repos = c(CRAN = paste0("file://", Sys.getenv("TMPDIR"))))' >profile
mkdir -p tmp/src/contrib && touch tmp/src/contrib/PACKAGES
R_PROFILE_USER=$PWD/profile R CMD check --no-manual permsea_*.tar.gz ||
  { cat permsea.Rcheck/{00install.out,tests/*.fail}; exit 1; }
# The licence is the owner's to choose, and its warning is the only one allowed.
if ! grep -q '^Status: 1 WARNING' permsea.Rcheck/00check.log ||
  ! grep -A1 '\.\.\. WARNING$' permsea.Rcheck/00check.log | grep -q '^Non-standard license'; then
  echo "error: R CMD check must give the warning about the licence, and no other" >&2
  exit 1
fi
cd "$top"

step "Comparing R with the program, and linting it"
clang-format-14 --dry-run --Werror bindings/r/src/*.?pp
shellcheck bindings/r/tools/build.sh
Rscript - <<'R' &
files <- list.files(c("bindings/r/R", "bindings/r/inst", "bindings/r/tests", "scripts", "tests/r"),
                    "[.]R$", full.names = TRUE, recursive = TRUE)
options(lintr.linter_file = normalizePath(".lintr"))
lints <- Filter(length, lapply(files, lintr::lint))
invisible(lapply(lints, print))
quit(status = length(lints) > 0)
R
jobs=($!)

# In two halves. The tests that load Bioconductor's packages, which is slow, are in the first.
for pattern in '^test_[a-m]' '^test_[^a-m]'; do
  Rscript - "$pattern" <<'R' &
results <- tinytest::run_test_dir("tests/r", commandArgs(TRUE), color = FALSE, verbose = 1)
print(results, limit = Inf, nlong = Inf)
quit(status = tinytest::any_fail(results))
R
  jobs+=($!)
done
status=0
headers=$(Rscript -e 'cat(R.home("include"), system.file("include", package = "cpp11"), sep = ":")')
CPLUS_INCLUDE_PATH=$headers scripts/tidy.sh bindings/r/src || status=1
for job in "${jobs[@]}"; do wait "$job" || status=1; done
exit $status
