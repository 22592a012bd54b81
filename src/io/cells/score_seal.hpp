// How damage to a scores.h5ad is found out. Its matrices are plain bytes, which HDF5 does not
// check. So the file ends in a seal, which HDF5 passes over, with checksums of all that precedes
// it.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace permsea::io {

struct ScoreShape {
  std::uint64_t cells;
  std::uint64_t sets;
  std::uint64_t layers;
};

/// As the last bytes of the file hold it.
struct ScoreSeal {
  ScoreShape shape;
  std::array<std::uint64_t, 3> offsets;  ///< Of the layers, ascending.
  std::uint64_t matrices;                ///< Their checksum.
  std::uint64_t rest = 0;                ///< That of all other bytes before this member.
  std::array<char, 8> mark = {'p', 'e', 'r', 'm', 's', 'e', 'a', '1'};
};

/// Of one layer's `values` for the cells from `first` on. Those of any parts of a file add up.
[[nodiscard]] std::uint64_t checksum_of_cells(ScoreShape shape, std::size_t layer,
                                              std::uint64_t first, std::span<const float> values);

/// The same for all layers of the first `cells`, as `file` has them. Nothing if it is too short.
[[nodiscard]] std::optional<std::uint64_t> checksum_of_cells(const std::filesystem::path& file,
                                                             const ScoreSeal& seal,
                                                             std::uint64_t cells);

/// ScoreSeal::rest, for a file that has `bytes` before its seal. Nothing if the seal does not fit
/// it.
[[nodiscard]] std::optional<std::uint64_t> checksum_of_rest(const std::filesystem::path& file,
                                                            const ScoreSeal& seal,
                                                            std::uint64_t bytes);

/// Nothing if `file` ends in none.
[[nodiscard]] std::optional<ScoreSeal> seal_of(const std::filesystem::path& file);

}  // namespace permsea::io
