// What makes two runs the same analysis, so that one may resume or extend the other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/request.hpp"

namespace permsea {

struct Identity {
  /// An option that can change results. A stored run that lacks it is older than the option, and so
  /// ran as `initial` does: adding an option never invalidates a stored run.
  struct Setting {
    std::string name;
    std::string value;
    std::string initial = {};
    bool keeps_counts = false;  ///< A run with another value may go on from a stored one's counts.
  };

  std::string analysis;
  std::vector<Setting> settings;
  std::vector<InputFile> inputs;   ///< They count by role and checksum, not by name.
  std::uint64_t permutations = 0;  ///< A run may be extended to more.
};

/// `in_force` must spell out the defaults that depend on the data, so that doing so on the command
/// line changes nothing. With `has_signs` some members count against their sets, which runs that
/// are older than `signs` ignored.
[[nodiscard]] Identity identity_of(Request in_force, std::vector<InputFile> inputs,
                                   bool has_signs = false);

/// As checkpoints store it.
[[nodiscard]] Settings stored_form(const Identity& identity);

/// As results store it: with every other option too.
[[nodiscard]] Settings all_settings(Request in_force, const Identity& identity);

/// Empty if `stored` has none of that name.
[[nodiscard]] std::string setting(const Settings& stored, std::string_view name);
[[nodiscard]] std::uint64_t permutations_of(const Settings& stored);

/// Why a stored run is not `identity`, or one that it may go on from.
struct Mismatch {
  std::string cause;   ///< To follow the name of the stored run's file.
  std::string remedy;  ///< How to resume that run, without a full stop.
};

/// Settings that are no part of the identity are passed over.
[[nodiscard]] std::optional<Mismatch> mismatch(const Identity& identity, const Settings& stored);

/// Ends a remedy.
inline constexpr const char* fresh_start =
    "choose another `out`, or pass `overwrite` to start afresh.";

/// Throws InputError for a mismatch(). `file` is where `stored` was found.
void require_same(const Identity& identity, const Settings& stored, const std::string& file);

/// Whether a stored run is `identity` itself, and not just one that it may go on from.
[[nodiscard]] bool is_same_run(const Identity& identity, const Settings& stored);

}  // namespace permsea
