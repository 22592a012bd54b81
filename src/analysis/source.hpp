// Where blocks come from: a study's contrasts, prepared by its null.
#pragma once

#include "analysis/block.hpp"
#include "core/tables.hpp"

namespace permsea::analysis {

/// Below this, redoing a list takes less time than keeping its tally is worth in disk.
inline constexpr u64 permutations_worth_keeping = 1'000'000;

class Source {
 public:
  /// Cleans `tables` into a study. Throws InputError if they or the options cannot be used.
  Source(Tables tables, Mode mode, Options options, unsigned threads, Notices& notices);

  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const nulls::Null& null() const { return null_; }
  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Records which files the tables came from.
  void set_inputs(std::vector<InputFile> files) { study_.inputs = std::move(files); }

  /// Contrasts in every block but the last. Checkpoints rely on it staying the same.
  [[nodiscard]] std::size_t block_size() const;
  [[nodiscard]] std::size_t blocks() const;

  /// Copies of `count` ranked lists from `first`, with their scores. Safe from any thread.
  [[nodiscard]] std::vector<Contrast> lists(std::size_t first, std::size_t count,
                                            unsigned threads) const;

  /// Safe from any thread.
  [[nodiscard]] std::vector<nulls::Prepared> prepare(std::size_t first, std::size_t count,
                                                     Notices& notices) const;

  /// With nothing done yet. Safe from any thread.
  [[nodiscard]] Block read(std::size_t index, Notices& notices) const;

 private:
  Options options_;
  const nulls::Null& null_;
  unsigned threads_;
  Study study_;
};

}  // namespace permsea::analysis
