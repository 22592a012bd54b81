// The checkpoints in a run's folder, one for each block, and whether they are this run's.
#pragma once

#include <filesystem>
#include <mutex>

#include "analysis/block.hpp"
#include "options/identity.hpp"

namespace permsea::io {

/// Says that what `file` holds is not mixed with what this version counts.
void note_older_test(const std::filesystem::path& file, Notices& notices);

class Checkpoints {
 public:
  /// The folder must be locked. Throws InputError if it holds another analysis, more permutations
  /// than are asked for, or a damaged file, unless `overwrite` allows a fresh start. Another
  /// analysis' results are let be if `has_own_journal`, as this run has then begun to replace them.
  Checkpoints(std::filesystem::path folder, Identity identity, std::size_t blocks, bool overwrite,
              bool has_own_journal, Notices& notices);

  // These three do as those of analysis::Sink.
  [[nodiscard]] std::size_t finished_blocks() const { return finished_; }
  void restore(analysis::Block& block) const;
  void save(const analysis::Block& block, unsigned threads);

  /// Whether the folder holds checkpoints that this run goes on from.
  [[nodiscard]] bool has_any() const { return !afresh_ && std::filesystem::exists(file_of(0)); }
  /// Removes those that a fresh start ignores. The first save() does so too.
  void drop_others();

  /// Removes those of this run's blocks.
  void remove() const;

  /// Those in `folder` that are named as checkpoints or a screen's journal are, in order.
  [[nodiscard]] static std::vector<std::filesystem::path> files_in(
      const std::filesystem::path& folder);

 private:
  [[nodiscard]] static bool has_name_of_one(const std::filesystem::path& file);
  [[nodiscard]] std::filesystem::path file_of(std::size_t block) const;
  template <class Load>
  [[nodiscard]] auto load_own(std::size_t block, Load load) const;
  [[nodiscard]] std::size_t count_finished() const;
  [[nodiscard]] bool continues_overwriting() const;

  std::filesystem::path folder_;
  Identity identity_;
  std::size_t blocks_;
  bool overwrite_;
  Notices& notices_;
  std::size_t finished_ = 0;
  bool afresh_ = false;  ///< What the folder holds is ignored, and removed at the first save.
  bool has_saved_ = false;
  mutable std::once_flag announced_;
};

}  // namespace permsea::io
