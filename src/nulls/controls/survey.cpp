#include "nulls/controls/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/checksum.hpp"

namespace permsea::nulls {
namespace {

__extension__ using Signed = __int128;

constexpr int fraction_bits = 40;
constexpr double fixed_one = 0x1p40;

/// Values beyond 2^54 count as that, so that 2^32 of them can be added.
Signed to_fixed(double value) {
  const double scaled = value * fixed_one;
  if (std::abs(scaled) < 0x1p62) [[likely]]
    return static_cast<std::int64_t>(scaled);
  return static_cast<Signed>(std::clamp(scaled, -0x1p94, 0x1p94));
}

}  // namespace

void Seen::add(const Seen& other) {
  cells += other.cells;
  checksum += other.checksum;
  missing_values += other.missing_values;
  empty_cells += other.empty_cells;
}

void Seen::add_cell(const CellsView& block, std::size_t cell) {
  ++cells;
  block.visit(cell, [&](auto features, auto values) {
    const std::array<u64, 3> parts = {block.first + cell,
                                      engine::checksum_of(std::as_bytes(features)),
                                      engine::checksum_of(std::as_bytes(values))};
    checksum += engine::checksum_of(std::as_bytes(std::span(parts)));
  });
}

InputError infinite_value(const std::string& origin, u64 cell) {
  return {fmt::format("{}: cell or sample number {} has an infinite value", origin, cell + 1),
          "If it is the logarithm of 0, write NA in its place, or give the counts."};
}

template <class Value>
void Survey::add_cell(std::span<const i32> features, std::span<const Value> values, u64 cell,
                      const std::string& origin) {
  Fixed* const sums = sums_.data();
  double* const squares = squares_.data();
  u64 negatives = 0;
  u64 missing = 0;
  u64 bits = 0;
  bool is_empty = true;
  for (std::size_t i = 0; i < features.size(); ++i) {
    const double value = values[i];
    if (!std::isfinite(value)) [[unlikely]] {
      if (!std::isnan(value)) throw infinite_value(origin, cell);
      ++missing;
      ++missing_[features[i]];
      continue;
    }
    const Signed fixed = to_fixed(value);
    sums[features[i]] += fixed;
    squares[features[i]] += value * value;
    negatives += value < 0 ? 1 : 0;
    bits |= static_cast<u64>(fixed);
    is_empty = is_empty && value == 0;
  }
  negatives_ += negatives;
  seen_.add_missing(missing, negatives > 0);
  for (std::size_t i = 0; negatives > 0 && i < values.size(); ++i)
    lowest_ = std::min<double>(lowest_, values[i]);
  fractions_ += bits % (u64{1} << fraction_bits) != 0 ? 1 : 0;
  seen_.empty_cells += is_empty ? 1 : 0;
}

void Survey::add(const CellsView& block, study::CellCleaner& cleaner, const std::string& origin) {
  for (std::size_t cell = 0; cell < block.cells(); ++cell) {
    seen_.add_cell(block, cell);
    block.visit(cell, [&](auto given_features, auto given_values) {
      cleaner.clean(given_features, given_values, [&](auto features, auto values) {
        add_cell(features, values, block.first + cell, origin);
      });
    });
  }
}

void Survey::add(const Survey& other) {
  seen_.add(other.seen_);
  negatives_ += other.negatives_;
  fractions_ += other.fractions_;
  lowest_ = std::min(lowest_, other.lowest_);
  for (std::size_t feature = 0; feature < sums_.size(); ++feature) {
    sums_[feature] += other.sums_[feature];
    squares_[feature] += other.squares_[feature];
    missing_[feature] += other.missing_[feature];
  }
}

std::vector<u32> Survey::bins(const study::CellStudy& study, u32 count) const {
  const auto sum_of = [&](u32 gene) {
    const u32 feature = study.features[gene];
    return static_cast<Signed>(sums_[feature]) + to_fixed(lowest_) * missing_[feature];
  };
  const std::vector<u32> order = study::order_by(study.features.size(), sum_of);
  std::vector<u32> bins(order.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    const bool is_tied = sum_of(order[i]) == sum_of(order[i - 1]);
    bins[order[i]] = is_tied ? bins[order[i - 1]] : i * count / order.size();
  }
  return bins;
}

double Survey::mean(u32 feature) const {
  return double(static_cast<Signed>(sums_[feature])) / fixed_one / double(seen_.cells);
}

double Survey::variance(u32 feature) const {
  return squares_[feature] / double(seen_.cells) - mean(feature) * mean(feature);
}

double Survey::share_near_one(const study::CellStudy& study, double slack) const {
  const double unbiased = double(seen_.cells) / double(seen_.cells - 1);
  const auto is_near = [&](double value) { return value * slack > 1 && value < slack; };
  double varying = 0;
  double near = 0;
  for (const u32 feature : study.features) {
    varying += variance(feature) > 1e-9 ? 1 : 0;
    near += is_near(variance(feature)) || is_near(variance(feature) * unbiased) ? 1 : 0;
  }
  return near / std::max(varying, 1.0);
}

bool Survey::hints_at_unit_variance(const study::CellStudy& study) const {
  return fractions_ > 0 && share_near_one(study, 3) > 0.25;
}

void Survey::refuse_scaled(const study::CellStudy& study, const std::string& advice) const {
  if (seen_.cells < 2 || fractions_ == 0) return;
  const auto genes = double(study.features.size());
  double squared_means = 0;
  double within_genes = 0;
  for (const u32 feature : study.features) {
    squared_means += mean(feature) * mean(feature) / genes;
    within_genes += variance(feature) / genes;
  }
  // Values that only happen to be negative, such as log-CPM, have means that are far from 0.
  const double negative = double(negatives_) / genes / double(seen_.cells);
  const bool is_centred = negative > 0.2 && squared_means < 0.5 * within_genes;
  if (!is_centred && share_near_one(study, 1.001) < 0.5) return;
  throw InputError(
      fmt::format("{}: the values look scaled, as {}. Ranks within a cell then say nothing of "
                  "which genes it expresses",
                  study.origin,
                  is_centred ? fmt::format("{:.0f} % are negative and the genes' means are near 0",
                                           100 * negative)
                             : "most genes have a variance of 1"),
      fmt::format("Use counts, or normalised values from before scaling. {}{}To rank these as they "
                  "are, pass `values=log`.",
                  advice, advice.empty() ? "" : " "));
}

}  // namespace permsea::nulls
