// All that a caller can ask of an analysis, and the table of the options that each one takes.
#pragma once

#include <cstdint>
#include <string>

#include "core/input_options.hpp"
#include "core/options.hpp"
#include "engine/opencl/driver_watch.hpp"
#include "options/option_table.hpp"
#include "permsea/score.hpp"

namespace permsea {

/// The flags that each rank takes from its own command line.
struct RankOptions {
  std::string device = "auto";
  std::uint32_t threads = 0;
  std::string simd = {};
  std::string kernel_shape = {};
  double device_timeout = engine::default_device_timeout;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(device, threads, simd, kernel_shape, device_timeout);
  }
};

inline constexpr double default_link_timeout = 60;

/// Where the results go, and how the run is watched over.
struct RunOptions {
  std::string out;
  std::string group;
  double checkpoint_every = 300;
  double time_limit = 0;  ///< 0 for none.
  double link_timeout = default_link_timeout;
  bool check = false;
  bool overwrite = false;
  bool quiet = false;
  bool verbose = false;
  bool report = true;
  bool compact = false;
  bool full = false;
};

struct Request {
  std::string analysis;     ///< The name of its subcommand.
  Options options = {};     ///< For every analysis but `score`,
  ScoreOptions score = {};  ///< which has these.
  InputOptions input = {};
  ListInputs lists = {};
  RunOptions run = {};
  RankOptions rank = {};

  /// Requires an analysis that has one.
  [[nodiscard]] Mode mode() const;
  [[nodiscard]] std::vector<std::string>& allowed() {
    return analysis == "score" ? score.allow : options.allow;
  }
  [[nodiscard]] const std::vector<std::string>& allowed() const {
    return analysis == "score" ? score.allow : options.allow;
  }
};

/// The options that its analysis takes, bound to `request`, in the order of --help.
[[nodiscard]] OptionTable options_of(Request& request);

/// Only those that name the input files and say how to read them.
void add_input_options(OptionTable& table, Request& request);

/// Only the flags that each rank takes for itself.
void add_rank_options(OptionTable& table, RankOptions& rank);

/// Throws InputError if an option is out of range, or contradicts another.
void require_valid(Request request);

}  // namespace permsea
