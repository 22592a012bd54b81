#!/usr/bin/env bash
# usage: scripts/platforms/other-mpi.sh PREFIX [PYTEST_OPTION...]
#
# After scripts/test.sh --quick: builds permsea in build-NAME/ with the Open MPI or MPICH that is
# installed in PREFIX, whose last part is NAME. Then runs the tests of ranks, signals and faults
# under that MPI's launcher, and each MPI's launcher on the other's build. For example:
#
#   micromamba create -p ~/mpich -c conda-forge mpich && scripts/platforms/other-mpi.sh ~/mpich
prefix=$(realpath -e "${1:?give the folder that holds bin/mpirun}") || exit 2
shift
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

# Beside build/ and with its flags, so that the compiler cache has all but src/cluster/.
folder=build-$(basename "$prefix")
export CCACHE_DIR=${CCACHE_DIR:-$PWD/build/ccache} CCACHE_BASEDIR=$PWD OMPI_CXX=c++ MPICH_CXX=c++
build "$folder" -DPERMSEA_TESTS=OFF -DPERMSEA_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DMPI_CXX_COMPILER="$prefix/bin/mpicxx"

# The hosts of test_cluster.py are reached through flags that only Open MPI has.
tests=(tests/e2e/test_{launchers,faults,kills}.py tests/e2e/other_mpi.py)
[[ -e $prefix/bin/mpiexec.hydra ]] || tests+=(tests/e2e/test_cluster.py)

step "Testing with $("$prefix/bin/mpirun" --version | head -1)"
PERMSEA=$PWD/$folder/permsea PERMSEA_MPIRUN=$prefix/bin/mpirun /usr/bin/python3 -B -m pytest -q -rs \
  -p no:cacheprovider "${tests[@]}" "$@"
