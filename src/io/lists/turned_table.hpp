// A table of numbers that arrives by rows, and is read back by columns.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/open_file.hpp"

namespace permsea::io {

/// Holds a stripe of rows in memory. Each full stripe is turned over into a nameless file, so a
/// small table touches no disk. Every member throws RunError if the disk refuses.
class TurnedTable {
 public:
  /// The file goes in the folder `scratch`, or among the system's temporary files if that is empty.
  TurnedTable(std::size_t width, std::filesystem::path scratch, unsigned threads);

  /// Whole rows.
  void append(std::span<const double> values);

  [[nodiscard]] std::size_t rows() const { return stripes_ * stripe_rows_ + held_.size() / width_; }

  /// How many neighbouring columns are best read at once.
  [[nodiscard]] std::size_t columns_worth_a_seek() const;

  /// As [column][row]. Safe from several threads, once all is appended.
  [[nodiscard]] std::vector<double> columns(std::size_t first, std::size_t count) const;

 private:
  void store_stripe();

  std::size_t width_;
  std::size_t stripe_rows_;
  std::filesystem::path scratch_;
  unsigned threads_;
  std::vector<double> held_;      ///< [row][column]
  std::optional<OpenFile> file_;  ///< [stripe][column][row]
  std::size_t stripes_ = 0;
};

}  // namespace permsea::io
