#include "core/tally.hpp"

#include <algorithm>

namespace permsea {
namespace {

template <class Wide, class Narrow>
void add_each(std::vector<Wide>& to, const std::vector<Narrow>& from) {
  if (to.empty()) {
    to.assign(from.begin(), from.end());
    return;
  }
  if (to.size() < from.size()) to.resize(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += from[i];
}

template <class Other>
void add_counters(Tally& to, const Other& from) {
  to.permutations += from.permutations;
  add_each(to.histogram, from.histogram);
  add_each(to.between, from.between);
  add_each(to.sums, from.sums);
  add_each(to.highest, from.highest);
  add_each(to.lowest, from.lowest);
  add_each(to.shares, from.shares);
}

}  // namespace

void Tally::add(const PartialTally& other) { add_counters(*this, other); }

void Tally::add(const Tally& other) {
  add_counters(*this, other);
  add_each(kept, other.kept);
}

void Tally::keep(const Problem& problem, Range range, const i32* scores, std::size_t stride) {
  const u64 end = std::min(range.end, problem.kept);
  if (range.begin >= end) return;
  const u32 rows = problem.rows();
  if (kept.size() < end * rows) kept.resize(end * rows);
  for (u64 permutation = range.begin; permutation < end; ++permutation) {
    for (u32 row = 0; row < rows; ++row) {
      kept[permutation * rows + row] = scores[row * stride + (permutation - range.begin)];
    }
  }
}

}  // namespace permsea
