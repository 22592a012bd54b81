// Takes the place of mpi_executor.cpp in a build without MPI.
#include "cluster/ranks.hpp"

namespace permsea::cluster {

std::unique_ptr<Ranks> join_ranks(analysis::StageClock& /*clock*/,
                                  const std::atomic<bool>& /*stop*/) {
  throw InputError("a launcher started several ranks, but this permsea was built without MPI",
                   "Run it without mpirun or srun, or build it with -DPERMSEA_MPI=ON.");
}

}  // namespace permsea::cluster
