// What makes two runs the same analysis, so that one may resume or extend the other.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/results.hpp"
#include "permsea/error.hpp"

namespace permsea::analysis {

/// An option that can change results. A stored run that lacks it is older than the option, and so
/// ran as `initial` does: adding an option never invalidates a stored run.
struct Choice {
  using Value = std::variant<bool, std::uint64_t, double, std::string, std::vector<std::string>>;
  std::string name;  ///< That of its flag. It is stored, so it never changes.
  Value value;
  Value initial;
  bool keeps_counts = false;  ///< A run with another value may go on from a stored one's counts.
};

struct Identity {
  Mode mode = Mode::preranked;
  std::vector<Choice> choices;
  std::vector<InputFile> inputs;   ///< They count by role and checksum, not by name.
  std::uint64_t permutations = 0;  ///< A run may be extended to more.
};

/// With the options as they are in force, so that spelling out a default changes nothing.
[[nodiscard]] Identity identity_of(const Study& study, const Options& options);

/// As results and checkpoints store it, with one spelling for each value.
[[nodiscard]] Settings stored_form(const Identity& identity);

[[nodiscard]] std::uint64_t permutations_of(const Settings& stored);

/// Whether a stored run is `identity` itself, and not just one that it may go on from.
[[nodiscard]] bool is_same_run(const Identity& identity, const Settings& stored);

/// Why a stored run is not `identity`, or one that it may go on from.
struct Mismatch {
  std::string cause;   ///< To follow the name of the stored run's file.
  std::string remedy;  ///< How to resume that run, without a full stop.
};

/// Settings that are no part of the identity are passed over.
[[nodiscard]] std::optional<Mismatch> mismatch(const Identity& identity, const Settings& stored);

}  // namespace permsea::analysis
