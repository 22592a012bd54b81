// Data that a caller holds in memory, as it was given, with its text in UTF-8. A Job reads it by
// the rules for files: it chooses the columns, turns a table over and matches the samples. Nothing
// here owns its numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace permsea::held {

using Names = std::vector<std::string>;

/// Numbers of any type, in one or two dimensions. Steps count numbers, and may be negative.
struct Array {
  enum class Type : std::uint8_t { f64, f32, i8, i16, i32, i64, u8, u16, u32, u64 };

  const void* data = nullptr;
  Type type = Type::f64;
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::int64_t row_step = 1;
  std::int64_t column_step = 0;
  std::shared_ptr<void> owner = {};  ///< Whatever must stay alive for `data`.
};

/// Compressed rows or columns, as in SciPy and R's Matrix.
struct Sparse {
  Array values;
  Array indices;
  Array offsets;
  bool by_rows = true;
};

struct Matrix;

/// A matrix that is fetched some columns at a time, perhaps by several threads at once.
struct Stream {
  std::function<Matrix(std::size_t first, std::size_t count)> fetch;
  std::uint64_t stored = 0;  ///< At most this many values are not zero.
  std::size_t columns_at_once = 1024;
};

/// It has one of its last three members.
struct Matrix {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<Array> panels = {};  ///< Dense parts side by side, as a data frame's columns are.
  std::optional<Sparse> sparse = {};
  std::optional<Stream> stream = {};
};

/// A matrix with names.
struct Table {
  using RowNames = std::pair<std::string, Names>;  ///< A heading, and the cells below it.

  std::string origin;          ///< What messages call it.
  std::vector<RowNames> rows;  ///< Each index or column of text that could name them.
  Names columns;
  Matrix matrix;
};

/// Of a data frame, or of what is known of the samples or cells.
struct Column {
  std::string name;
  /// Numbers with NaN for none, or indices into `labels` with -1. If it has no data, the labels are
  /// the cells.
  Array values;
  std::optional<Names> labels = {};
  bool holds_classes = false;
  bool is_ordered = false;  ///< A model takes the first of its labels for the reference.
};

/// A small table, which is read just as a file with these headings and cells would be.
using Frame = std::vector<Column>;

/// What a container of cells has besides its table, whose rows are its genes.
struct Cells {
  std::string matrix_name;     ///< Such as "layers/counts".
  std::string other_matrices;  ///< The remedy if that is the wrong one.
  std::vector<Column> columns;
  std::size_t raw_genes = 0;  ///< Of an AnnData's raw, if it has one.
  /// By name: a row for each cell, with two columns or more.
  std::vector<std::pair<std::string, Array>> embeddings = {};
};

struct Sets {
  std::string origin;
  Names names;
  std::vector<std::vector<std::string_view>> members;
};

struct Inputs {
  /// By option and value: what stands in for a file that the options name, which is not opened.
  std::map<std::pair<std::string, std::string>, Frame> frames;

  /// By origin or path: what to call a collection of sets, or the list in a table.
  std::map<std::string, std::string> names;

  std::vector<Sets> sets;

  std::vector<Table> ranks;
  bool negate_ranks = false;
  std::optional<Table> expression;
  std::optional<Cells> cells;

  std::string sheet_origin;
  /// A sample sheet that follows the order of the samples. If the options name a sheet too, this
  /// one serves only if that names none of them.
  Frame sheet;
  /// The columns of any sample sheet whose type says that they hold classes, and their order.
  std::map<std::string, Names> classes;
  bool orders_contrasts = false;  ///< `phenotype` follows that order too, as for a CLS file.

  // For `overlap`.
  std::vector<std::pair<std::string, Names>> lists;
  std::optional<Names> background;
};

}  // namespace permsea::held
