// Which files to read, and how.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace permsea {

/// An empty string means "detect it".
struct InputOptions {
  std::vector<std::string> sets;
  std::string chip;
  std::vector<std::string> ranks;
  std::vector<std::string> expression;  ///< Several only if all are AnnData.
  std::string classes;                  ///< A CLS file or a sample sheet: --classes, or --samples.
  std::string design_matrix;

  std::string id_column;
  std::string score_column;
  std::string score = "column";
  bool all_columns = false;
  std::string layer;
  std::string pseudobulk;
  std::string perturbation;  ///< This and the next two are columns that describe the cells.
  std::string batch;
  std::string guide;
  std::vector<std::string> controls;  ///< Values of the first.
  std::string embedding;  ///< Its name, or "x,y" for two columns that describe the cells.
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
  std::vector<std::string> missing;  ///< Further words for a missing value, or numbers.

  /// The flags that some file has had a use for, of those that suit only some layouts.
  mutable std::set<std::string> applied;
};

/// The files that only `overlap` reads, and which rows of a table of results it takes.
struct ListInputs {
  std::vector<std::string> genes;
  std::string background;
  std::string background_column;  ///< Empty: detect it.
  bool drop_untested = true;
  std::string padj_column;  ///< Empty: detect it.

  std::optional<double> max_padj;
  std::optional<double> min_logfc;
  std::string direction;  ///< "up", "down", or empty for both.

  [[nodiscard]] bool chooses_rows() const { return max_padj || min_logfc || !direction.empty(); }
};

}  // namespace permsea
