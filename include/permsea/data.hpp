// Views of the caller's data. They own nothing, and need to stay valid only during the call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace permsea {

/// Which values lie next to each other: a row's, as in C and CSR, or a column's, as in R and CSC.
enum class Order { row_major, column_major };

/// A matrix with a row for each gene. For one with a column for each, such as AnnData's, state the
/// other order. NaN is a missing value.
struct MatrixView {
  using Numbers = std::variant<std::span<const double>, std::span<const float>>;
  using Indices = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

  Numbers values = {};
  Order order = Order::row_major;
  /// Empty for a dense matrix. For a compressed sparse one, where each row (or each column, by
  /// `order`) starts in `values`, and then their number. What is not stored is zero.
  Indices offsets = {};
  Indices indices = {};  ///< The column (or row) of each stored value, from 0. Repeats add up.
};

/// Ranked lists, one a column, or expression with a column for each sample.
struct GeneTable {
  std::span<const std::string> ids;      ///< Of the rows. They may repeat.
  std::span<const std::string> columns;  ///< The names of the lists or samples.
  MatrixView matrix;
  /// If `ids` are probes: each row's gene, or "" for none. Options::collapse merges a gene's rows.
  std::span<const std::string> genes = {};
  /// Of ranked lists: the heading of their scores, such as "t". It tells Options::scale.
  std::string ranked_by = {};
};

/// One thing that is known of the samples, in the order of GeneTable::columns.
struct SampleColumn {
  std::string name;
  /// Classes, with "" or "NA" for unknown; or numbers, with NaN.
  std::variant<std::span<const std::string>, std::span<const double>> values;
  /// Every class, in order, if they have one. model() takes the first as its reference, and
  /// phenotype() as the positive one of two.
  std::span<const std::string> levels = {};
};

/// In place of samples and a formula: a column of numbers for each coefficient.
struct DesignMatrix {
  std::span<const SampleColumn> columns;
};

struct GeneSet {
  std::string name;
  std::vector<std::string> genes;
  std::string collection = {};  ///< Such as "hallmark". Empty stands for "sets".
};

}  // namespace permsea
