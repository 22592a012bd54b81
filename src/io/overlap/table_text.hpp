// The rows of the results.tsv of `overlap`, as text.
#pragma once

#include <string>
#include <vector>

#include "core/overlap.hpp"

namespace permsea::io {

/// It follows for_each_overlap_column(). Spelling each cell anew would take most of a run, so names
/// are spelled once, and numbers once for all the rows of a list that share them.
class OverlapSpeller {
 public:
  /// `study` must outlive this.
  explicit OverlapSpeller(const ListStudy& study);

  /// Safe from any thread.
  [[nodiscard]] std::string rows(std::size_t list, const ListResult& result) const;

 private:
  const ListStudy& study_;
  // As cells, each with its tab.
  std::vector<std::string> sets_;
  std::vector<std::string> collections_;
  std::vector<std::string> genes_;
};

}  // namespace permsea::io
