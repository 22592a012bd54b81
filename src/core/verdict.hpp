// Which sets are significant, and which are the best. Whatever shows results goes by these two
// rules. docs/results.md states them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/results.hpp"

namespace permsea {

inline constexpr double significant_padj = 0.05;

enum class Verdict : std::uint8_t {
  significant,
  if_independent,  ///< padj passes, but padj_robust does not.
  not_significant,
};

/// `padj_robust` is NaN where there is none.
[[nodiscard]] inline Verdict verdict_of(double padj, double padj_robust) {
  if (!(padj <= significant_padj)) return Verdict::not_significant;
  return padj_robust > significant_padj ? Verdict::if_independent : Verdict::significant;
}

[[nodiscard]] inline Verdict verdict_of(const SetResult& row) {
  return verdict_of(row.padj, row.padj_robust);
}

[[nodiscard]] inline bool is_significant(const SetResult& row) {
  return verdict_of(row) == Verdict::significant;
}

/// The indices of one contrast's `rows`, the best first. They go by verdict, and then the two
/// directions take turns. In each, p-values within a factor of ten go by the size of NES.
[[nodiscard]] std::vector<std::uint32_t> best_first(std::span<const SetResult* const> rows);

template <class Row>
[[nodiscard]] std::vector<std::uint32_t> best_first(const std::vector<Row>& rows) {
  std::vector<const SetResult*> each;
  each.reserve(rows.size());
  for (const Row& row : rows) each.push_back(&row);
  return best_first(std::span<const SetResult* const>(each));
}

/// `rows` themselves in that order.
template <class Row>
[[nodiscard]] std::vector<Row> in_best_order(std::vector<Row> rows) {
  std::vector<Row> ordered;
  ordered.reserve(rows.size());
  for (const std::uint32_t index : best_first(rows)) ordered.push_back(std::move(rows[index]));
  return ordered;
}

}  // namespace permsea
