// Holds the lines of results.tsv back on the disk until their last column, padj_screen, is known.
#pragma once

#include <functional>
#include <vector>

#include "core/open_file.hpp"
#include "io/record/encoded.hpp"

namespace permsea::io {

class ScreenTable {
 public:
  explicit ScreenTable(const std::filesystem::path& folder) : held_(OpenFile::nameless(folder)) {}

  void add(const EncodedResults& results);

  /// Passes on the whole lines in order, some at a time, with their padj_screen.
  void finish(
      unsigned threads,
      const std::function<void(std::string_view lines, const std::vector<double>& padjs)>& take);

 private:
  struct Part {
    std::uint64_t offset;
    std::size_t lines;
    std::size_t bytes;
  };

  OpenFile held_;  ///< Each part's p-values, and then its text.
  std::uint64_t end_ = 0;
  std::vector<Part> parts_;
  std::vector<double> pvals_;
};

}  // namespace permsea::io
