// Reads the environment that mpirun and srun set.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <initializer_list>

#include "cluster/ranks.hpp"

namespace permsea::cluster {
namespace {

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

/// The first of `variables` that is above 0. Those of MPI's launchers come before SLURM's, which
/// then describe only the launcher's daemons.
long first_number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const long number = number_in(variable); number > 0) return number;
  }
  return 0;
}

}  // namespace

long launched_ranks() {
  // srun --pty runs its shell as the only task. The steps started from it have no terminal.
  const bool is_typed_in_srun = std::getenv("SLURM_PTY_PORT") != nullptr &&
                                std::ifstream("/dev/tty") &&
                                first_number_in({"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"}) == 0;
  return is_typed_in_srun
             ? 1
             : first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

bool is_first_launched() {
  return first_number_in({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) == 0;
}

// Starting MPI takes longer than a small run, so a lone process does not.
bool has_company() {
  const long launched = launched_ranks();
  if (launched == 1) return false;
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}) {
    if (std::getenv(variable) != nullptr) return true;
  }
  if (launched > 1) {
    throw InputError(fmt::format("srun started {} tasks with no means for them to meet", launched),
                     "Use srun --mpi=pmix, or mpirun.");
  }
  return false;
}

}  // namespace permsea::cluster
