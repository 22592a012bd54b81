// The command line, parsed.
#pragma once

#include <functional>
#include <string>

#include "analysis/survey.hpp"
#include "cluster/world.hpp"
#include "core/options.hpp"
#include "core/results.hpp"
#include "io/input_options.hpp"

namespace permsea::cli {

/// The flags of an analysis that cannot change its results.
struct RunOptions {
  std::string out;
  double checkpoint_every = 300;
  double time_limit = 0;  ///< 0 for none.
  double link_timeout = cluster::World::default_timeout;
  bool overwrite = false;
  bool quiet = false;
  bool report = true;
};

struct Invocation {
  enum class Command { analysis, check, devices, serial };
  Command command = Command::serial;
  std::function<void()> serial;  ///< For rank 0 alone: help, the version, report or generate.

  Mode mode = Mode::preranked;
  io::InputOptions input;
  Options options;
  RunOptions run;
  analysis::RankOptions rank;
  std::string command_line;
  Settings settings;
};

/// Collective. Rank 0 alone reads --config, and its options hold for the job, except that each
/// rank's own command line may set its RankOptions. Throws AgreedError for bad usage.
[[nodiscard]] Invocation parse_command_line(cluster::World& world, int argc, char** argv);

}  // namespace permsea::cli
