#include "nulls/common/error_rates.hpp"

#include <algorithm>
#include <numeric>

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

double any_of(double chance, u32 events) {
  double any = 0;
  for (; events > 0; events /= 2, chance = either(chance, chance)) {
    if (events % 2 == 1) any = either(any, chance);
  }
  return any;
}

/// One side of a row's histogram, read between its edges by linear interpolation.
class HistogramTail {
 public:
  HistogramTail(std::span<const u64> histogram, bool up) : beyond_(histogram.size() / 2 + 1) {
    const std::size_t half = histogram.size() / 2;
    for (std::size_t bin = half; bin-- > 0;) {
      beyond_[bin] = beyond_[bin + 1] + double(histogram[up ? half + bin : half - 1 - bin]);
    }
  }

  [[nodiscard]] double from(double distance) const {
    if (!(distance < 1)) return 0;
    const double place = distance * double(beyond_.size() - 1);
    const auto bin = i32(place);
    return beyond_[bin] + (place - bin) * (beyond_[bin + 1] - beyond_[bin]);
  }

 private:
  std::vector<double> beyond_;
};

i32 scaled_observed(const std::vector<double>& scales, const Observed& observed, std::size_t i) {
  return scaled_score(observed.scores[i], &scales[2 * observed.result.rows[i].null_row]);
}

}  // namespace

void adjust_p_values(std::span<SetResult> rows) {
  double least = 1;
  for (std::size_t rank = rows.size(); rank > 0; --rank) {
    least = smaller(least, rows[rank - 1].pval * double(rows.size()) / double(rank));
    rows[rank - 1].padj = larger(least, rows[rank - 1].pval);
  }
}

void pooled_error_rates(const Problem& problem, const Tally& tally, std::span<const NullRow> nulls,
                        std::span<SetResult> rows) {
  std::vector<u32> sets_of_row(problem.rows());
  std::vector<double> all_nes;
  for (SetResult& row : rows) {
    ++sets_of_row[row.null_row];
    all_nes.push_back(row.nes);
    row.fdr = row.fwer = std::isnan(row.nes) ? NAN : 1;
  }
  const ObservedTails observed(all_nes);
  const auto permutations = double(tally.permutations);

  for (const bool up : {true, false}) {
    struct Sums {
      SetResult* row;
      double nes;
      double nulls_beyond = 0;
      double any_beyond = 0;
    };
    std::vector<Sums> sums;
    for (SetResult& row : rows) {
      if (up ? row.nes > 0 : row.nes < 0) sums.push_back({&row, fabs(row.nes)});
    }
    double same_sign = observed.from(0, up);
    for (u32 r = 0; r < problem.rows(); ++r) {
      const NullSide& side = nulls[r].side(up);
      same_sign += double(side.count) * sets_of_row[r];
      if (!(side.mean > 0)) continue;
      const HistogramTail tail(
          std::span(tally.histogram).subspan(std::size_t{r} * problem.bins, problem.bins), up);
      for (Sums& set : sums) {
        const double beyond =
            set.row->null_row == r ? double(set.row->n_extreme) : tail.from(set.nes * side.mean);
        set.nulls_beyond += beyond * sets_of_row[r];
        set.any_beyond =
            either(set.any_beyond, any_of(beyond * (1 / permutations), sets_of_row[r]));
      }
    }
    for (const Sums& set : sums) {
      const double rank = observed.from(set.row->nes, up);
      set.row->fdr =
          smaller((set.nulls_beyond + rank) / same_sign / (rank / observed.from(0, up)), 1);
      set.row->fwer = smaller((1 + permutations * set.any_beyond) / (1 + permutations), 1);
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
