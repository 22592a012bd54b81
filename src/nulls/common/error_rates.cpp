#include "nulls/common/error_rates.hpp"

#include <algorithm>
#include <map>

#include "core/collect.hpp"
#include "nulls/common/wide_vectors.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

/// Where a value stands among the observed ones.
class ObservedTails {
 public:
  explicit ObservedTails(std::vector<double> values) : sorted_(std::move(values)) {
    std::erase_if(sorted_, [](double value) { return std::isnan(value); });
    std::sort(sorted_.begin(), sorted_.end());
  }

  [[nodiscard]] double from(double value, bool up) const {
    return double(up ? sorted_.end() - std::lower_bound(sorted_.begin(), sorted_.end(), value)
                     : std::upper_bound(sorted_.begin(), sorted_.end(), value) - sorted_.begin());
  }

 private:
  std::vector<double> sorted_;
};

/// The chance of either of two independent events, with no loss of digits when both are rare.
double either(double a, double b) { return a + (1 - a) * b; }

/// One side of a row's histogram, as the count beyond each edge from zero outwards, and a last 0.
/// Only the edges from the distance `nearest` on are filled.
void read_tail(std::span<const u64> histogram, bool up, double nearest,
               std::vector<double>& beyond) {
  const std::size_t half = histogram.size() / 2;
  beyond.resize(half + 2);
  const auto first = std::size_t(smaller(nearest, 1) * double(half));
  u64 count = 0;
  for (std::size_t bin = half; bin-- > first;) {
    count += histogram[up ? half + bin : half - 1 - bin];
    beyond[bin] = double(std::int64_t(count));
  }
}

/// Asks for one side of a row's histogram ahead of its use. A screen's have long left the cache.
void prefetch_side(std::span<const u64> histogram, bool up) {
  constexpr std::size_t counts_in_a_line = 8;
  const std::size_t half = histogram.size() / 2;
  for (std::size_t bin = 0; bin < half; bin += counts_in_a_line)
    __builtin_prefetch(&histogram[up ? half + bin : bin], 0, 2);
}

/// Reads `tail` at each NES, between its edges by linear interpolation.
PERMSEA_WIDE_VECTORS void count_beyond(std::span<const double> tail, std::span<const double> nes,
                                       double mean, double* __restrict beyond) {
  const auto bins = double(tail.size() - 2);
  for (std::size_t i = 0; i < nes.size(); ++i) {
    const double place = smaller(nes[i] * mean, 1) * bins;
    const auto bin = i32(place);
    beyond[i] = tail[bin] + (place - bin) * (tail[bin + 1] - tail[bin]);
  }
}

/// What each set of one sign has met of the null so far.
struct Pooled {
  std::vector<double> nulls_beyond;
  std::vector<double> any_beyond;  ///< The chance that any set of a permutation is.
  std::vector<double> any_of_row;
};

/// Adds a null row that stands for so many `sets`. `beyond` is used up. Each step has a loop of its
/// own, so that it is vectorised.
PERMSEA_WIDE_VECTORS void pool_row(std::span<double> beyond, u32 sets, double permutations,
                                   Pooled& pooled) {
  double* const __restrict chances = beyond.data();
  double* const __restrict nulls_beyond = pooled.nulls_beyond.data();
  double* const __restrict any_beyond = pooled.any_beyond.data();
  double* const __restrict any = pooled.any_of_row.data();
  for (std::size_t i = 0; i < beyond.size(); ++i) {
    nulls_beyond[i] += chances[i] * sets;
    chances[i] *= 1 / permutations;
    any[i] = 0;
  }
  for (u32 left = sets; left > 0; left /= 2) {
    if (left % 2 == 1) {
      for (std::size_t i = 0; i < beyond.size(); ++i) any[i] = either(any[i], chances[i]);
    }
    if (left == 1) break;
    for (std::size_t i = 0; i < beyond.size(); ++i) chances[i] = either(chances[i], chances[i]);
  }
  for (std::size_t i = 0; i < beyond.size(); ++i) any_beyond[i] = either(any_beyond[i], any[i]);
}

i32 scaled_observed(const std::vector<double>& scales, const Observed& observed, std::size_t i) {
  return scaled_score(observed.scores[i], &scales[2 * observed.result.rows[i].null_row]);
}

}  // namespace

std::vector<std::vector<u32>> families_of(std::span<const SetResult> rows,
                                          std::span<const std::string> collections) {
  std::map<std::string_view, std::vector<u32>> by_name;
  for (u32 i = 0; i < rows.size(); ++i)
    by_name[collections.empty() ? std::string_view() : collections[rows[i].set]].push_back(i);
  std::vector<std::vector<u32>> families;
  families.reserve(by_name.size());
  for (auto& [name, family] : by_name) families.push_back(std::move(family));
  return families;
}

std::vector<double> benjamini_hochberg(std::span<const double> pvals) {
  const auto p_of = [&](u32 i) { return pvals[i]; };
  std::vector<u32> order = study::indices(pvals.size());
  if (!std::ranges::is_sorted(pvals)) std::ranges::sort(order, {}, p_of);
  std::vector<double> padjs(pvals.size());
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    least = smaller(least, p_of(order[rank - 1]) * double(order.size()) / double(rank));
    padjs[order[rank - 1]] = least;
  }
  return padjs;
}

void adjust_p_values(std::span<SetResult> rows, std::span<const std::string> collections,
                     double SetResult::*p, double SetResult::*adjusted) {
  for (const std::vector<u32>& family : families_of(rows, collections)) {
    const std::vector<double> pvals = collect(family, [&](u32 i) { return rows[i].*p; });
    const std::vector<double> padjs = benjamini_hochberg(pvals);
    for (std::size_t i = 0; i < family.size(); ++i)
      rows[family[i]].*adjusted = larger(padjs[i], pvals[i]);
  }
}

void pooled_error_rates(const Problem& problem, std::span<const u64> histograms, u64 permutations,
                        std::span<const NullRow> nulls, std::span<SetResult> rows,
                        std::size_t wanted) {
  std::vector<u32> sets_of_row(problem.rows());
  std::vector<double> all_nes;
  for (SetResult& row : rows) {
    ++sets_of_row[row.null_row];
    row.fdr = row.fwer = std::isnan(row.nes) || all_nes.size() >= wanted ? NAN : 1;
    all_nes.push_back(row.nes);
  }
  const ObservedTails observed(all_nes);
  const auto draws = double(permutations);
  const auto histogram_of = [&](std::size_t row) {
    return histograms.subspan(row * problem.bins, problem.bins);
  };

  for (const bool up : {true, false}) {
    std::vector<SetResult*> sets;
    std::vector<double> nes;
    std::vector<std::vector<u32>> sets_in_row(problem.rows());
    for (SetResult& row : rows.first(wanted)) {
      if (!(up ? row.nes > 0 : row.nes < 0)) continue;
      sets_in_row[row.null_row].push_back(sets.size());
      sets.push_back(&row);
      nes.push_back(fabs(row.nes));
    }
    if (sets.empty()) continue;
    const double least_nes = std::ranges::min(nes);
    std::vector<double> beyond(sets.size());
    Pooled pooled = {beyond, beyond, beyond};
    std::vector<double> tail;
    double same_sign = observed.from(0, up);
    for (u32 r = 0; r < problem.rows(); ++r) {
      const NullSide side = nulls[r].side(up);
      same_sign += double(side.count) * sets_of_row[r];
      if (!(side.mean > 0)) continue;
      read_tail(histogram_of(r), up, least_nes * side.mean, tail);
      if (wanted == rows.size() && r + 1 < problem.rows()) prefetch_side(histogram_of(r + 1), up);
      count_beyond(tail, nes, side.mean, beyond.data());
      // Further stages may have added to a set's own counts.
      for (const u32 i : sets_in_row[r])
        beyond[i] =
            double(sets[i]->n_extreme) * (double(side.count) / double(sets[i]->n_same_sign));
      pool_row(beyond, sets_of_row[r], draws, pooled);
    }
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const double rank = observed.from(sets[i]->nes, up);
      sets[i]->fdr =
          smaller((pooled.nulls_beyond[i] + rank) / same_sign / (rank / observed.from(0, up)), 1);
      sets[i]->fwer = smaller((1 + draws * pooled.any_beyond[i]) / (1 + draws), 1);
    }
  }
}

std::vector<double> pilot_scales(const Problem& problem, const Tally& pilot) {
  std::vector<double> scales;
  for (const NullRow& row : null_rows(problem, pilot)) {
    for (const bool up : {true, false}) {
      // A sign that the pilot never met borrows the scale of the other.
      const double mean = row.side(up).mean > 0 ? row.side(up).mean : row.side(!up).mean;
      scales.push_back(two_to(20 - 30) / (mean > 0 ? mean : 1));
    }
  }
  return scales;
}

JointCuts joint_cuts(std::vector<double> scales, const Observed& observed) {
  std::vector<i32> scaled(observed.scores.size());
  for (std::size_t i = 0; i < scaled.size(); ++i) scaled[i] = scaled_observed(scales, observed, i);
  return {std::move(scales), cuts_at(scaled)};
}

void joint_error_rates(const Problem& problem, const Tally& tally, Observed& observed) {
  std::vector<SetResult>& rows = observed.result.rows;
  std::vector<double> scaled(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    scaled[i] = scaled_observed(problem.joint.scales, observed, i);
  const ObservedTails ranks(scaled);
  const Tails highest(problem.joint.cuts, tally.highest.data());
  const Tails lowest(problem.joint.cuts, tally.lowest.data());
  const Tails shares(problem.joint.cuts, tally.shares.data());
  const double extra = observed.result.exhaustive ? 0 : 1;

  for (std::size_t i = 0; i < rows.size(); ++i) {
    SetResult& row = rows[i];
    row.fdr = row.fwer = std::isnan(row.nes) ? NAN : 1;
    const auto value = i32(scaled[i]);
    if (std::isnan(row.nes) || value == 0) continue;
    const bool up = value > 0;
    const Tails<u64>& outermost = up ? highest : lowest;
    const double observed_part = ranks.from(value, up) / ranks.from(0, up);
    const double null_parts = double(shares.from(value, up)) / WHOLE_SHARE;
    const double with_sign = double(outermost.from(0, up));
    row.fdr =
        smaller((null_parts + extra * observed_part) / (with_sign + extra) / observed_part, 1);
    row.fwer = (double(outermost.from(value, up)) + extra) / (double(tally.permutations) + extra);
  }
}

}  // namespace permsea::nulls
