// Which files to read, and how.
#pragma once

#include <set>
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
  std::vector<std::string> sheets;          ///< Of workbooks: NAME, or ROLE=NAME.
  std::string hash_rows;                    ///< "data" or "comments".
  std::string joined_names;                 ///< "split", "keep" or "drop".
  std::vector<std::string> list_columns;    ///< Just "none" for a single list.
  std::string samples_in;                   ///< "columns" or "rows".
  std::vector<std::string> sample_columns;  ///< Headings, in which * stands for any text.
  std::string sample_id_column;
  std::string set_format;  ///< "gmt", "gmx", "grp" or "table".
  std::vector<std::string> set_columns;
  std::string member_column;
  std::string set_descriptions;  ///< "yes" or "no".
  std::string chip_column;

  /// The flags that some file has had a use for, of those that suit only some layouts.
  mutable std::set<std::string> applied;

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
    visit("sheet", self.sheets);
    visit("hash-rows", self.hash_rows);
    visit("joined-names", self.joined_names);
    visit("list-column", self.list_columns);
    visit("samples-in", self.samples_in);
    visit("sample-columns", self.sample_columns);
    visit("sample-id-column", self.sample_id_column);
    visit("set-format", self.set_format);
    visit("set-column", self.set_columns);
    visit("member-column", self.member_column);
    visit("set-descriptions", self.set_descriptions);
    visit("chip-column", self.chip_column);
  }
};

}  // namespace permsea::io
