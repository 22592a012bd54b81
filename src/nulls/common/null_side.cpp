#include "nulls/common/null_side.hpp"

namespace permsea::nulls {

NullRow::NullRow(const Problem& problem, const Tally& tally, u32 row)
    : tails_(problem.cuts_of(row), &tally.between[problem.between_offset(row)]) {
  const u128* sums = &tally.sums[row * SUMS_PER_ROW];
  for (const bool up : {true, false}) {
    NullSide& side = sides_[up ? 0 : 1];
    side.count = tails_.from(0, up);
    const auto count = double(side.count);
    const double sum = double(sums[up ? SUM_ABOVE : SUM_BELOW]) / SCORE_ONE;
    const double squares = double(sums[up ? SQUARES_ABOVE : SQUARES_BELOW]) / SCORE_ONE;
    side.mean = side.count > 0 ? sum / count : NAN;
    side.sd = side.count > 1 ? sqrt(larger(squares - sum * side.mean, 0) / (count - 1)) : NAN;
  }
}

std::vector<NullRow> null_rows(const Problem& problem, const Tally& tally) {
  std::vector<NullRow> rows;
  rows.reserve(problem.rows());
  for (u32 row = 0; row < problem.rows(); ++row) rows.emplace_back(problem, tally, row);
  return rows;
}

}  // namespace permsea::nulls
