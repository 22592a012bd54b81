// Which files to read, and how.
#pragma once

#include <string>
#include <vector>

namespace permsea::io {

/// An empty string means "detect it".
struct InputOptions {
  std::vector<std::string> sets;
  std::string chip;
  std::vector<std::string> ranks;
  std::string expression;
  std::string classes;  ///< A CLS file or a sample sheet: --classes, or --samples.
  std::string design_matrix;

  std::string id_column;
  std::string score_column;
  std::string score = "column";
  bool all_columns = false;
  std::string layer;
  std::string pseudobulk;
  std::string encoding;

  /// Calls visit(flag, member) for each option that can change what is read from the files. These
  /// are part of a run's identity. A stored run that lacks one had its initial value.
  template <class Self, class Visit>
  static void for_each_choice(Self& self, Visit visit) {
    visit("id-column", self.id_column);
    visit("score-column", self.score_column);
    visit("score", self.score);
    visit("all-columns", self.all_columns);
    visit("layer", self.layer);
    visit("pseudobulk", self.pseudobulk);
    visit("encoding", self.encoding);
  }
};

}  // namespace permsea::io
