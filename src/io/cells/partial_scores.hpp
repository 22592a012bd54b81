// scores.h5ad while it is being written, and its checkpoint.
//
// The matrices have their final places from the start, and are written there as plain bytes. So a
// checkpoint only says how many cells are done, and finishing copies nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "core/open_file.hpp"
#include "io/cells/score_file.hpp"
#include "study/cells.hpp"

namespace permsea::io {

inline constexpr const char* partial_scores_name = "scores.permsea-partial";
inline constexpr const char* score_checkpoint_name = "scores.permsea-checkpoint";

struct ScoreCheckpoint {
  Settings identity;
  std::uint64_t done = 0;
  std::uint64_t checksum = 0;  ///< Of the results of those cells.
};

/// Nothing if `folder` has no unfinished run. Throws InputError if its checkpoint is damaged.
[[nodiscard]] std::optional<ScoreCheckpoint> read_score_checkpoint(
    const std::filesystem::path& folder);

/// The folder must be locked. Every member throws RunError if the disk refuses.
class PartialScores {
 public:
  /// Goes on from `resumed` if its results are unharmed, and otherwise starts afresh.
  PartialScores(const std::filesystem::path& folder, ScoreShape shape,
                const std::optional<ScoreCheckpoint>& resumed);
  /// Removes the file, unless a checkpoint stands for it.
  ~PartialScores();
  PartialScores(const PartialScores&) = delete;
  PartialScores& operator=(const PartialScores&) = delete;

  [[nodiscard]] std::uint64_t done() const { return done_; }

  /// The next cells' results, as [layer][cell][set].
  void add(std::span<const float> results);
  void save(const Settings& identity);

  /// Adds the names and the record. Requires every cell to be done.
  void complete(const study::CellStudy& study, const CellInput& input, const ScoreRecord& record);
  /// Makes the completed file scores.h5ad.
  void commit();

 private:
  [[nodiscard]] ScoreSeal seal() const;

  std::filesystem::path folder_;
  ScoreShape shape_;
  std::optional<OpenFile> file_;
  std::vector<std::uint64_t> offsets_;  ///< Of each layer.
  std::uint64_t done_ = 0;
  std::uint64_t checksum_ = 0;  ///< Of the cells that are done.
};

}  // namespace permsea::io
