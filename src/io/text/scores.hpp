// Which columns of a results table rank or choose its genes, and the scores that are made from two.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/text/choice.hpp"
#include "io/text/layout.hpp"
#include "io/text/table.hpp"

namespace permsea::io {

/// Follows --score and --score-column. Its arguments must outlive it.
class Scores {
 public:
  /// `numeric` are the columns that may hold scores. Throws InputError if no heading fits.
  Scores(const Origin& file, const Layout& layout, const Indices& numeric);

  /// The columns that the table must be read with, as its numbers.
  [[nodiscard]] const Indices& columns() const { return columns_; }

  /// Picks among them by their values, and says what was passed over.
  void choose(Table& table);

  // These require choose().
  [[nodiscard]] std::size_t column() const { return columns_[chosen_]; }
  /// "stat", or "sign(logFC) x sqrt(F)".
  [[nodiscard]] std::string description() const;
  /// Why the scores cannot be used, if they cannot.
  [[nodiscard]] std::optional<InputError> flaw(const Table& table) const;
  /// The scores of the list that is made of `rows`, whose genes are in `ids`.
  [[nodiscard]] std::vector<double> of(const Table& table, const Names& ids,
                                       const Indices& rows) const;
  /// Notes the p-values of 0, if the scores are made of p-values.
  void note_zero_p(const Table& table, const Names& ids) const;

 private:
  enum class Sign { agrees, absent, opposite };

  [[nodiscard]] double at(const Table& table, std::size_t row, std::size_t index) const {
    return table.values[row * columns_.size() + index];
  }
  [[nodiscard]] Sign sign_of(const Table& table, std::size_t index) const;
  [[nodiscard]] std::vector<double> values_of(const Table& table, std::size_t index,
                                              const Indices& rows) const;
  [[nodiscard]] bool is_of_p() const { return kind_ == "signed-p" || kind_ == "signed-z"; }
  [[nodiscard]] std::string name_of(std::size_t index) const;
  void refuse_if_sign_is_elsewhere(const Table& table) const;
  void prefer_p_values(const Table& table);
  void mention_unsigned(const Table& table) const;

  const Origin& file_;
  const Layout& layout_;
  std::string kind_;  ///< As --score names it.
  Indices columns_;   ///< The candidates, and then the columns that they are judged by.
  std::size_t candidates_ = 0;
  bool were_ratios_ = false;                ///< The fold changes.
  std::optional<std::size_t> fold_change_;  ///< Into columns_.
  std::optional<std::size_t> p_value_;      ///< Likewise, if it may stand in for the fold change.
  std::size_t chosen_ = 0;                  ///< Into columns_.
};

/// The columns that tell whether a gene was chosen. Where several could be meant, none is.
struct ResultColumns {
  /// `numeric` are the columns of values. `padj_name`, if not empty, names the first. Throws
  /// InputError if there is no such column, and it `must_have_it`.
  ResultColumns(const Origin& file, const Layout& layout, const Indices& numeric,
                const std::string& padj_name, bool must_have_it);

  std::optional<std::size_t> padj;
  std::optional<std::size_t> pval;
  std::optional<std::size_t> change;  ///< Of fold changes, which may be ratios.

  /// Those of the three that there are, ascending.
  [[nodiscard]] Indices all() const;
  /// The adjusted p-values, or else the plain ones.
  [[nodiscard]] std::optional<std::size_t> significance() const { return padj ? padj : pval; }
};

/// A p-value above this is not significant by any usual rule.
inline constexpr double clearly_insignificant = 0.1;

/// If `column` is headed as ratios are, and none is negative, replaces them by their log2, notes it
/// and returns true. `table` was read with the column among its numbers.
bool take_logs_of_ratios(const Origin& file, const Layout& layout, std::size_t column,
                         Table& table);

/// Some programs write the largest double, to six digits, in place of infinity.
[[nodiscard]] double with_infinity(double score);

}  // namespace permsea::io
