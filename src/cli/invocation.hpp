// The command line, parsed.
#pragma once

#include <functional>
#include <string>

#include "options/request.hpp"

namespace permsea::cli {

struct Invocation {
  /// For rank 0 alone: help, the version, report or generate. If it is set, nothing else is.
  std::function<void()> serial;

  Request request;        ///< Of `devices`, it has only the rank's options.
  RankOptions inherited;  ///< What rank 0 has from --config, and so the others lack.
  std::string command_line;

  [[nodiscard]] bool lists_devices() const { return request.analysis.empty(); }
  [[nodiscard]] bool writes_results() const {
    return !serial && !lists_devices() && !request.run.check;
  }
};

/// For rank 0, whose options hold for the job. Throws InputError for bad usage.
[[nodiscard]] Invocation parse_command_line(int argc, char** argv);

/// For any other rank: changes what its own command line sets, as `mpirun A : B` allows.
void take_own_flags(int argc, char** argv, RankOptions& rank);

}  // namespace permsea::cli
