#include "study/model/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace permsea::study {
namespace {

constexpr double largest_logarithm = 100;
constexpr double under_a_read = 0.5;
constexpr double few_reads = 5;
constexpr double very_many_reads = 5000;

struct Distribution {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::size_t present = 0;
  std::size_t positive = 0;
  // Among the positive values:
  std::size_t whole = 0;
  std::size_t below_a_read = 0;
  std::size_t below_a_few = 0;
  std::size_t below_very_many = 0;
  std::vector<double> totals;  ///< By sample.

  [[nodiscard]] double share(std::size_t count) const { return double(count) / double(positive); }
};

Distribution survey(const Matrix& matrix) {
  Distribution all;
  all.totals.resize(matrix.samples.size());
  for (std::size_t first = 0; first < matrix.values.size(); first += all.totals.size()) {
    for (std::size_t sample = 0; sample < all.totals.size(); ++sample) {
      const double value = matrix.values[first + sample];
      if (!(std::abs(value) < 1e100)) continue;  // Missing, or refused later by name.
      ++all.present;
      all.lowest = std::min(all.lowest, value);
      all.highest = std::max(all.highest, value);
      if (value <= 0) continue;
      all.totals[sample] += value;
      ++all.positive;
      all.whole += value == std::floor(value) ? 1 : 0;
      all.below_a_read += value < under_a_read ? 1 : 0;
      all.below_a_few += value < few_reads ? 1 : 0;
      all.below_very_many += value < very_many_reads ? 1 : 0;
    }
  }
  return all;
}

struct Verdict {
  std::optional<Values> values;  ///< None if they are neither kind.
  std::string looks;             ///< Completes "the values look like".
  bool doubtful = false;
};

Verdict judge(const Distribution& all, const Matrix& matrix) {
  if (matrix.is_summed) return {Values::counts, "summed counts"};
  const bool has_gaps = all.present < matrix.values.size();
  const std::string range = fmt::format("from {:.6g} to {:.6g}", all.lowest + 0.0, all.highest);
  const bool whole = all.lowest >= 0 && all.whole == all.positive;
  if (!whole && std::max(all.highest, -all.lowest) < largest_logarithm)
    return {Values::log, fmt::format("log values ({})", range)};
  if (all.lowest < 0) return {{}, fmt::format("neither counts nor logarithms ({})", range)};
  if (all.positive > 0 && all.share(all.below_very_many) < 0.01)
    return {{}, fmt::format("intensities ({}, and hardly any is small)", range)};
  if (whole) return {Values::counts, fmt::format("counts (whole numbers {})", range)};

  const auto [least, most] = std::ranges::minmax(all.totals);
  if (least > 0.99e6 && most < 1.01e6)
    return {{}, "TPM or CPM (each sample's add up to a million)"};
  // Quantifiers give whole numbers wherever a gene's reads are its own. Scaling does not.
  const bool scaled = all.share(all.whole) < 0.05;
  if (scaled && most < 3e6 && all.share(all.below_a_read) > 0.05)
    return {{}, "TPM or FPKM (fractions with small totals, many of them below one read)"};
  if (scaled && (has_gaps || (all.lowest > 0 && all.share(all.below_a_few) < 0.01))) {
    return {has_gaps ? std::nullopt : std::optional(Values::counts),
            fmt::format("intensities (fractions {})", range), true};
  }
  if (scaled && most < 1.01e6)
    return {Values::counts, "TPM or FPKM (fractions that add up to under a million)", true};
  return {Values::counts, fmt::format("estimated counts ({})", range)};
}

}  // namespace

bool are_raw_counts(const Matrix& matrix) {
  const Distribution all = survey(matrix);
  const Verdict verdict = judge(all, matrix);
  return matrix.is_summed ||
         (verdict.values == Values::counts && !verdict.doubtful && matrix.ids.size() >= 20 &&
          all.highest >= largest_logarithm && all.share(all.whole) >= 0.25);
}

Values choose_values(const Matrix& matrix, std::optional<Values> stated, Notices& notices) {
  const Distribution all = survey(matrix);
  const std::string& origin = matrix.origin;
  if (all.present == 0) throw InputError(origin + ": every value is missing", "Check the file.");
  if (stated == Values::counts && all.lowest < 0) {
    throw InputError(
        fmt::format("{}: it has values as low as {:.6g}, which cannot be counts", origin,
                    all.lowest),
        "Give the counts before any correction, or use `values=log` if these are logarithms.");
  }
  const Verdict verdict = judge(all, matrix);
  const std::optional<Values> chosen = stated ? stated : verdict.values;
  if (!chosen) {
    throw InputError(
        fmt::format("{}: the values look like {}, but a model needs counts or log values", origin,
                    verdict.looks),
        "Give the counts, or take log2 of these first, with NA for what was not measured. To "
        "overrule this, use `values=counts` or `values=log`.");
  }
  const char* const treatment = chosen == Values::counts
                                    ? "as counts: filtered, normalised by TMM and taken to log-CPM"
                                    : "as log values, as they are";
  const std::string mismatch =
      fmt::format("the values look like {}, but are used {}", verdict.looks, treatment);
  // Fractions that could be either kind are settled by stating it. These are no such fractions.
  if (stated ? (verdict.values == Values::log && stated == Values::counts) ||
                   (stated == Values::log &&
                    std::max(all.highest, -all.lowest) > 10 * largest_logarithm)
             : verdict.doubtful) {
    notices.doubt(
        "doubtful-values", origin, mismatch,
        "Give the counts, or log2 values with NA for what was not measured, and see `values`.");
  } else if (verdict.values != chosen) {
    notices.warn("doubtful-values", origin, mismatch + "; see `values`");
  } else {
    notices.note("values", origin,
                 stated ? fmt::format("the values are used {}", treatment)
                        : fmt::format("the values look like {}, and are used {}; `values` "
                                      "overrides this",
                                      verdict.looks, treatment));
  }
  return *chosen;
}

}  // namespace permsea::study
