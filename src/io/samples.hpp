// Which columns of the expression matrix are samples, and what is known of them.
#pragma once

#include "core/tables.hpp"
#include "io/text/matrix.hpp"
#include "io/text/text_file.hpp"

namespace permsea::io {

/// Whether a column with value_at(row) for each row has one number throughout, other than 0, as a
/// column of weights may and no sample does.
[[nodiscard]] bool is_constant(std::size_t rows,
                               const std::function<double(std::size_t)>& value_at);

/// Each step keeps the columns that it names, in the matrix and in all that describes them.
class Samples {
 public:
  /// Follows --sample-columns and --missing. `file` is the expression file.
  Samples(TextMatrix columns, const Origin& file);

  /// Joins a CLS file or a sample sheet. It replaces what the matrix said of its samples, unless
  /// that is pseudobulk, whose columns keep their own and take the row of their sample.
  void join_sheet(TextFile& file);

  /// Replaces what the matrix said of its samples. Throws InputError if the counts differ.
  void join_in_order(Sheet sheet);

  /// Joins a table of samples by coefficients. Throws InputError if a cell is not a number.
  void join_design(TextFile& file);

  /// Moves the matrix and the design to `tables`. Throws InputError for a flaw in a sample.
  void finish(Tables& tables) &&;

 private:
  [[nodiscard]] Sheet read_rows(TextFile& file);
  void keep(const Indices& kept);
  void drop_constant_columns();

  Origin file_;
  TextMatrix columns_;
  Sheet design_;
};

}  // namespace permsea::io
