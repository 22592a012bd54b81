// The data frames of an AnnData file, obs and var.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/tables.hpp"
#include "io/anndata/cell_table.hpp"
#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// A column in any of AnnData's encodings, which can be read a part at a time.
class FrameColumn {
 public:
  /// Nothing if `frame` has no `name`, or that is not a column. `file` must outlive the column.
  [[nodiscard]] static std::optional<FrameColumn> find(const ArrayFile& file,
                                                       const std::string& frame,
                                                       const std::string& name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t size() const { return file_->rows(values_); }
  /// As text. Numbers are written out, and what is missing is empty.
  [[nodiscard]] std::vector<std::string> cells(RowRange rows) const;
  [[nodiscard]] bool holds_text() const;
  /// The file must outlive it.
  [[nodiscard]] CellColumn as_column() const;

 private:
  FrameColumn() = default;

  const ArrayFile* file_ = nullptr;
  std::string name_;
  std::string values_;  // The path of its values, or of its codes if it has categories.
  std::string mask_;    // The path of the flags of missing values, if there are any.
  std::optional<std::vector<std::string>> categories_;
};

/// The names of a frame's rows, of which there is at least one.
[[nodiscard]] FrameColumn index_of(const ArrayFile& file, const std::string& frame);

/// Every other column, by name. Throws InputError if one is not as long as the index.
[[nodiscard]] std::vector<FrameColumn> columns_of(const ArrayFile& file, const std::string& frame);

}  // namespace permsea::io
