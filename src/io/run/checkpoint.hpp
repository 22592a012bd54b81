// Checkpoint files: atomic, versioned and checksummed. docs/internals/formats.md lists their
// datasets.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/contrast_state.hpp"
#include "core/results.hpp"

namespace permsea::io {

struct CheckpointHead {
  Settings identity;
  bool finished = false;  ///< Nothing is left to do for its block.
  /// Of format 1 or 2. Those had another null of rotations, and tested the order of tied genes.
  bool is_old = false;
};

struct Checkpoint : CheckpointHead {
  std::vector<ContrastState> states;
};

/// Replaces `file` whole or not at all. Throws RunError.
void save_checkpoint(const std::filesystem::path& file, const CheckpointHead& head,
                     std::span<const ContrastState> states, unsigned threads);

/// Nothing if there is no such file. Throws InputError, with the cause, if it is damaged or comes
/// from a later version.
[[nodiscard]] std::optional<Checkpoint> load_checkpoint(const std::filesystem::path& file);

/// The same, but quicker.
[[nodiscard]] std::optional<CheckpointHead> load_checkpoint_head(const std::filesystem::path& file);

}  // namespace permsea::io
