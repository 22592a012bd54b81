// Checkpoint files: atomic, versioned and checksummed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/results.hpp"

namespace permsea::io {

struct Checkpoint {
  Settings settings;                              ///< What identifies the analysis.
  std::vector<std::vector<std::uint8_t>> states;  ///< One packed state for each contrast.
};

/// Replaces `file` whole or not at all. Throws RunError.
void save_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint);

/// Nothing if there is no such file. Throws InputError, with the cause, if it is damaged or comes
/// from a later version.
[[nodiscard]] std::optional<Checkpoint> load_checkpoint(const std::filesystem::path& file);

}  // namespace permsea::io
