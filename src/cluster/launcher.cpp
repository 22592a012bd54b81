// Reads the environment that mpirun and srun set.
#include <fmt/format.h>

#include <cstdlib>

#include "cluster/ranks.hpp"

namespace permsea::cluster {
namespace {

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

}  // namespace

// Starting MPI takes longer than a small run, so a lone process does not.
bool has_company() {
  const long by_mpirun = number_in("OMPI_COMM_WORLD_SIZE");
  if (by_mpirun > 0) return by_mpirun > 1;
  const long by_srun = number_in("SLURM_STEP_NUM_TASKS");
  if (by_srun == 1) return false;
  if (std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr) return true;
  if (by_srun > 1) {
    throw InputError(fmt::format("srun started {} tasks with no means for them to meet", by_srun),
                     "Use srun --mpi=pmix, or mpirun.");
  }
  return false;
}

}  // namespace permsea::cluster
