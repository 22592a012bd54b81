// Turns the entries of a matrix, in any order, into rows that can be read in blocks. It works on
// disk, in time that is linear in their number.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/open_file.hpp"
#include "core/sparse_rows.hpp"

namespace permsea::io {

/// Entries are first parted into bands of rows that fit in memory, and each band is then sorted.
/// It needs up to 16 bytes of disk for each entry. Every member throws RunError if the disk
/// refuses.
class RowSorter {
 public:
  /// `extent.stored` need only be about right. The files in `scratch` have no names.
  RowSorter(RowSource::Extent extent, const std::filesystem::path& scratch);

  /// Requires `row` and `column` to be within the extent.
  void add(std::uint32_t row, std::uint32_t column, double value) {
    Band& band = bands_[row >> band_bits_];
    band.waiting.push_back({row, column, value});
    fits_singles_ = fits_singles_ && static_cast<float>(value) == value;
    if (band.waiting.size() == run_length) spill(band);
  }

  [[nodiscard]] std::unique_ptr<RowSource> finish() &&;

 private:
  static constexpr std::size_t run_length = 4096;

  struct Entry {
    std::uint32_t row;
    std::uint32_t column;
    double value;
  };
  struct Band {
    std::vector<std::uint64_t> runs;  ///< Where its full runs start in the file.
    std::vector<Entry> waiting;
  };

  void spill(Band& band);
  [[nodiscard]] std::vector<Entry> take(Band& band) const;
  template <class Value>
  [[nodiscard]] std::unique_ptr<RowSource> sorted();

  RowSource::Extent extent_;
  std::filesystem::path scratch_;
  OpenFile unsorted_;
  std::uint64_t unsorted_bytes_ = 0;
  unsigned band_bits_;
  std::vector<Band> bands_;
  bool fits_singles_ = true;
};

}  // namespace permsea::io
