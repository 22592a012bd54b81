// What a pass over the cells learns before any is scored: each gene's mean, which decides its bin,
// and whether the values are fit to be ranked.
#pragma once

#include <string>
#include <vector>

#include "nulls/controls/cells_view.hpp"
#include "study/cells.hpp"

namespace permsea::nulls {

/// What any pass notes of the cells. Those of blocks add up, however the blocks were cut.
struct Seen {
  u64 cells = 0;
  u64 checksum = 0;
  u64 missing_values = 0;
  u64 empty_cells = 0;

  void add(const Seen& other);
  /// Counts one cell of `block`, and adds its values as they were given to the checksum.
  void add_cell(const CellsView& block, std::size_t cell);
  /// Counts the missing values of a cell. Where they are ranked below negative ones, the checksum
  /// says so, which keeps these scores apart from any that ranked them as 0.
  void add_missing(u64 count, bool has_negative) {
    missing_values += count;
    checksum += count > 0 && has_negative ? 1 : 0;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cells, checksum, missing_values, empty_cells);
  }
};

/// The error for an infinite value in a cell, which is counted from 0.
[[nodiscard]] InputError infinite_value(const std::string& origin, u64 cell);

class Survey {
 public:
  explicit Survey(std::size_t features = 0)
      : sums_(features), squares_(features), missing_(features) {}

  /// Throws InputError if a value is infinite.
  void add(const CellsView& block, study::CellCleaner& cleaner, const std::string& origin);
  void add(const Survey& other);

  [[nodiscard]] const Seen& seen() const { return seen_; }

  /// The bin of each gene, by its mean. Bins have about as many genes each, but genes with the same
  /// mean are never parted. They do not depend on the order of the cells.
  [[nodiscard]] std::vector<u32> bins(const study::CellStudy& study, u32 count) const;

  /// Whether these cells may be a part of data with a variance of 1 in every gene.
  [[nodiscard]] bool hints_at_unit_variance(const study::CellStudy& study) const;

  /// Throws InputError, which ends in `advice`, if each gene was centred or scaled on its own.
  void refuse_scaled(const study::CellStudy& study, const std::string& advice) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(seen_, negatives_, fractions_, lowest_, sums_, squares_, missing_);
  }

 private:
  __extension__ using Fixed = unsigned __int128;  ///< In two's complement, so that sums are exact.

  template <class Value>
  void add_cell(std::span<const i32> features, std::span<const Value> values, u64 cell,
                const std::string& origin);
  [[nodiscard]] double mean(u32 feature) const;
  [[nodiscard]] double variance(u32 feature) const;
  /// Of the genes that vary, the share whose variance is within a factor of `slack` of 1.
  [[nodiscard]] double share_near_one(const study::CellStudy& study, double slack) const;

  Seen seen_;
  u64 negatives_ = 0;
  u64 fractions_ = 0;  ///< Cells with a value that is not a whole number.
  std::vector<Fixed> sums_;
  std::vector<double> squares_;
  std::vector<u32> missing_;
  double lowest_ = 0;  ///< What a missing value counts as, for its gene's bin. At most 0.
};

}  // namespace permsea::nulls
