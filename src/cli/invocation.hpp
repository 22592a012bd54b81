// The command line, parsed.
#pragma once

#include <functional>
#include <string>

#include "analysis/survey.hpp"
#include "cluster/ranks.hpp"
#include "core/options.hpp"
#include "core/results.hpp"
#include "io/input_options.hpp"
#include "io/list_inputs.hpp"
#include "permsea/score.hpp"

namespace permsea::cli {

/// The flags of an analysis that cannot change its results.
struct RunOptions {
  std::string out;
  double checkpoint_every = 300;
  double time_limit = 0;  ///< 0 for none.
  double link_timeout = cluster::default_link_timeout;
  bool overwrite = false;
  bool quiet = false;
  bool report = true;
  bool compact = false;
};

struct Invocation {
  enum class Command { analysis, check, devices, serial };
  Command command = Command::serial;
  std::function<void()> serial;  ///< For rank 0 alone: help, the version, report or generate.

  Mode mode = Mode::preranked;
  io::InputOptions input;
  Options options;
  std::optional<ScoreOptions> score;      ///< Set for `score`, in place of `mode` and `options`.
  std::optional<io::ListInputs> overlap;  ///< Set for `overlap`, in place of `mode`.
  std::string group;
  RunOptions run;
  analysis::RankOptions rank;
  analysis::RankOptions inherited;  ///< What rank 0 has from --config, and so the others lack.
  bool alone = true;                ///< There is no other rank.
  std::string command_line;
  Settings settings;  ///< Every flag as it was given, for people to read in the results.
};

/// For rank 0, whose options hold for the job. Throws InputError for bad usage.
[[nodiscard]] Invocation parse_command_line(int argc, char** argv);

/// For any other rank: changes what its own command line sets, as `mpirun A : B` allows.
void take_own_flags(int argc, char** argv, analysis::RankOptions& rank);

}  // namespace permsea::cli
