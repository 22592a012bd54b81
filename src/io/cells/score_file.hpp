// A finished scores.h5ad, which docs/internals/formats.md describes.
#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/results.hpp"
#include "io/cells/cell_input.hpp"
#include "io/cells/score_seal.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "options/identity.hpp"

namespace permsea::io {

inline constexpr const char* scores_name = "scores.h5ad";
/// The score, z and p. Without controls there is only the first.
inline constexpr std::array<const char*, 3> score_layers = {"/X", "/layers/z", "/layers/pval"};

/// What scores.h5ad says of its run, in /uns/permsea.
struct ScoreRecord {
  using Lines = std::vector<std::string>;

  Settings identity;  ///< What must agree for a run to be the same.
  Settings settings;  ///< Every flag, with "command", "version" and "genes".
  Lines notices;
  Lines ranks;
  Lines left_out;  ///< Sets.
  Lines files;     ///< The names of those that the run writes beside scores.h5ad.
};

/// Whether `folder` has a scores.h5ad that permsea wrote, and that no other program wrote again.
[[nodiscard]] bool has_own_scores(const std::filesystem::path& folder);

/// Every member throws InputError if the file is damaged.
class ScoreFile {
 public:
  /// The matrices are checked when one is first read, unless this process has `just_written` them.
  explicit ScoreFile(const std::filesystem::path& folder, bool just_written = false);

  [[nodiscard]] const ScoreRecord& record() const { return record_; }
  [[nodiscard]] std::size_t cells() const { return cells_; }
  [[nodiscard]] std::size_t layers() const { return layers_; }
  [[nodiscard]] const std::vector<std::string>& sets() const { return sets_; }
  /// What is shown for each.
  [[nodiscard]] std::vector<std::string> titles() const;
  /// The column "size" or "size_down" of var.
  [[nodiscard]] std::vector<std::int32_t> sizes(const std::string& column) const;
  [[nodiscard]] std::vector<std::string> names(RowRange cells) const;
  [[nodiscard]] CellGroups groups() const;

  /// [cell][set]
  void read(std::size_t layer, RowRange cells, std::vector<float>& values) const;
  /// Gives `take` every cell's results in order, some at a time, as [layer][cell][set].
  void scan(const std::function<void(std::span<const float>)>& take) const;
  /// It borrows from this.
  [[nodiscard]] std::optional<Embedding> embedding() const;

 private:
  std::optional<ScoreSeal> seal_;  ///< Format 2 has none.
  mutable std::atomic<bool> is_checked_;
  H5Reader file_;
  ScoreRecord record_;
  std::size_t cells_;
  std::size_t layers_;
  std::vector<std::string> sets_;
};

}  // namespace permsea::io
