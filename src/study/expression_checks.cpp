#include "study/expression_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace permsea::study {
namespace {

/// The distribution of a matrix.
struct Profile {
  std::vector<double> values;  ///< A spread of those that are not missing, ascending.
  std::vector<double> means;   ///< By sample.

  explicit Profile(const Study& study) : means(study.samples.size()) {
    constexpr std::size_t enough_values = 100'000;
    const std::size_t width = study.samples.size();
    const std::size_t stride = study.expression.size() / enough_values | 1;
    std::vector<double> counts(width);
    for (std::size_t gene = 0; gene < study.genes.size(); ++gene) {
      for (std::size_t sample = 0; sample < width; ++sample) {
        const double value = study.expression[gene * width + sample];
        means[sample] += std::isnan(value) ? 0 : value;
        counts[sample] += std::isnan(value) ? 0 : 1;
      }
    }
    for (std::size_t sample = 0; sample < width; ++sample)
      means[sample] /= std::max(counts[sample], 1.0);
    for (std::size_t i = 0; i < study.expression.size(); i += stride) {
      if (!std::isnan(study.expression[i])) values.push_back(study.expression[i]);
    }
    std::ranges::sort(values);
  }

  template <class Test>
  [[nodiscard]] double share(Test test) const {
    return double(std::ranges::count_if(values, test)) / double(values.size());
  }

  /// No logarithm of a count reaches 100, and on a linear scale a few genes make up most of the
  /// sum.
  [[nodiscard]] bool is_unlogged() const {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
    return values.back() >= 100 && mean > 1.5 * values[values.size() / 2];
  }
};

void warn_of_scale(const Study& study, const Profile& profile, const std::string& origin,
                   Notices& notices) {
  const auto [lowest, highest] = std::ranges::minmax_element(profile.means);
  const bool whole = profile.share([](double x) { return x == std::floor(x); }) > 0.9;
  const bool unlogged = profile.is_unlogged() || (whole && profile.values.back() >= 100);
  // Values per million, such as TPM, have the same total in every sample.
  if (unlogged && (whole || *highest > 1.01 * *lowest)) {
    notices.warn(
        "raw-counts", origin,
        fmt::format("the values look like raw counts, as they are skewed and run from {:g} "
                    "to {:g}. The model analysis takes counts; for this one, normalise "
                    "them and take logarithms first",
                    profile.values.front(), profile.values.back()));
  }
  constexpr std::size_t genes_of_a_library = 1000;
  const bool unequal = unlogged ? *highest > 1.5 * *lowest : *highest > *lowest + 1;
  if (!unequal || study.genes.size() < genes_of_a_library) return;
  notices.warn(
      "library-sizes", origin,
      fmt::format("library sizes are unequal: the mean value is {:.4g} in {} but {:.4g} in "
                  "{}, which shifts every gene. Normalise the samples first",
                  *lowest, study.samples[lowest - profile.means.begin()], *highest,
                  study.samples[highest - profile.means.begin()]));
}

/// A run of bases, as in AAACATACAACCAC-1.
bool is_barcode(const std::string& name) {
  constexpr int shortest = 12;
  int run = 0;
  return std::ranges::any_of(name, [&](char letter) {
    run = std::string_view("ACGT").find(letter) == std::string_view::npos ? 0 : run + 1;
    return run >= shortest;
  });
}

void warn_of_cells(const Study& study, const Profile& profile, const std::string& origin,
                   Notices& notices) {
  const double zeros = profile.share([](double x) { return x == 0; });
  const bool sparse = study.samples.size() >= 100 && zeros > 0.7;
  if (!sparse && !std::ranges::all_of(study.samples, is_barcode)) return;
  notices.warn(
      "cells-as-samples", origin,
      fmt::format("its {} look like single cells ({}). Cells of one donor are not "
                  "independent, so p-values will be far too small. Sum them by sample with "
                  "`pseudobulk`, in the model analysis",
                  counted(study.samples.size(), "sample"),
                  sparse ? fmt::format("{:.0f} % of the values are zero", 100 * zeros)
                         : "they are named by barcodes"));
}

}  // namespace

void warn_of_unfit_expression(const Study& study, const std::string& origin, Notices& notices) {
  const Profile profile(study);
  if (profile.values.empty()) return;
  // Negative values have been centred or logged by someone, and their scale cannot be told.
  if (profile.values.front() >= 0) warn_of_scale(study, profile, origin, notices);
  warn_of_cells(study, profile, origin, notices);
}

}  // namespace permsea::study
