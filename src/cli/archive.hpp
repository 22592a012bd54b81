// The output folder as the record of one analysis: what it holds already, and its checkpoints.
#pragma once

#include <filesystem>
#include <span>

#include "cli/contrast_state.hpp"
#include "cli/invocation.hpp"
#include "core/notices.hpp"
#include "nulls/null.hpp"

namespace permsea::cli {

/// Contrasts are worked through in groups, and each group has its own checkpoint file.
class Archive {
 public:
  /// The folder must be locked. Throws InputError if it holds another analysis, more permutations
  /// than are asked for, or a damaged file, unless --overwrite allows a fresh start.
  Archive(const Invocation& invocation, const Study& study, Notices& notices);

  /// The invocation's settings, with what the next run needs to recognise this analysis.
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Where the group stands: at its start, or where its checkpoint left it.
  [[nodiscard]] std::vector<ContrastState> resume(std::size_t group,
                                                  std::span<const nulls::Prepared> contrasts);

  void save(std::size_t group, std::span<const ContrastState> states, unsigned threads);

  void remove_checkpoints() const;

 private:
  [[nodiscard]] std::filesystem::path file_of(std::size_t group) const;
  void expect_same(const Settings& found, const std::filesystem::path& file) const;
  [[nodiscard]] bool is_unfinished_copy() const;

  std::filesystem::path folder_;
  Settings settings_;
  Notices& notices_;
  bool replacing_ = false;  ///< The checkpoints in the folder are to go, at the first save.
};

}  // namespace permsea::cli
