#include "study/expression_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "study/vectors.hpp"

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
    return values.back() >= 100 && mean(values) > 1.5 * values[values.size() / 2];
  }
};

/// A run of bases, as in AAACATACAACCAC-1.
bool is_barcode(const std::string& name) {
  constexpr int shortest = 12;
  int run = 0;
  return std::ranges::any_of(name, [&](char letter) {
    run = std::string_view("ACGT").find(letter) == std::string_view::npos ? 0 : run + 1;
    return run >= shortest;
  });
}

/// Genes that no sample has are passed over, as a bulk matrix may list tens of thousands.
double share_of_zeros(const Study& study) {
  const std::size_t width = study.samples.size();
  double zeros = 0;
  double values = 0;
  for (auto row = study.expression.begin(); row != study.expression.end();
       row += std::ptrdiff_t(width)) {
    const std::size_t own = std::count(row, row + std::ptrdiff_t(width), 0.0);
    if (own == width) continue;
    zeros += double(own);
    values += double(width);
  }
  return zeros / std::max(values, 1.0);
}

void check_for_cells(const Study& study, const std::string& origin, Notices& notices) {
  const double zeros = study.samples.size() >= 40 ? share_of_zeros(study) : 0;
  const bool sparse = zeros > 0.7;
  if (!sparse && !std::ranges::all_of(study.samples, is_barcode)) return;
  notices.doubt("cells-as-samples", origin,
                fmt::format("its {} look like single cells ({}). Cells of one donor are not "
                            "independent, so p-values would be far too small",
                            counted(study.samples.size(), "sample"),
                            sparse ? fmt::format("{:.0f} % of the values are zero", 100 * zeros)
                                   : "they are named by barcodes"),
                "Sum them by sample with `pseudobulk`, in the model analysis.");
}

/// The logarithms of counts rise from 0 by small steps. Those of intensities begin far above it.
void check_for_zeros(const Study& study, const std::string& origin, Notices& notices) {
  constexpr double least_intensity = 5;
  const std::vector<double> values = Profile(study).values;
  const auto measured = std::ranges::upper_bound(values, 0.0);
  if (measured == values.end() || values.front() != 0 || values.back() >= 100) return;
  const double low = measured[(values.end() - measured) / 200];
  const double zeros = low < least_intensity || values.size() < 200 ? 0 : share_of_zeros(study);
  if (zeros == 0) return;
  notices.doubt("log-zeros", origin,
                fmt::format("{:.2g} % of its log values are 0, though the others begin at about "
                            "{:.3g}. Those zeros seem to be missing values, "
                            "and would count as huge changes",
                            100 * zeros, low),
                "Pass `missing=0`.");
}

}  // namespace

void warn_of_scale(const Study& study, const std::string& origin, Notices& notices) {
  const Profile profile(study);
  // Negative values have been centred or logged by someone, and their scale cannot be told.
  if (profile.values.empty() || profile.values.front() < 0) return;
  const auto [lowest, highest] = std::ranges::minmax_element(profile.means);
  const bool unlogged = profile.is_unlogged();
  // Values per million, such as TPM, have the same total in every sample.
  if (unlogged && *highest > 1.01 * *lowest) {
    notices.warn(
        "raw-counts", origin,
        fmt::format(
            "the values are skewed, from {:g} to {:g}, and are used as they are, which costs "
            "power. Take logarithms first, or pass `values=counts` if they are counts",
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

void check_expression(const Study& study, const std::string& origin, Notices& notices) {
  check_for_cells(study, origin, notices);
  if (study.model.values == Values::log) check_for_zeros(study, origin, notices);
}

// Among many genes, a copy is known even if it was scaled or shifted: it rises and falls from each
// gene to the next just as its original does.
void check_for_copies(const Study& study, std::span<const std::uint32_t> samples,
                      const std::string& origin, Notices& notices) {
  constexpr std::size_t least_steps = 20;
  const bool by_order = study.genes.size() >= 2000;
  const std::size_t width = study.samples.size();
  std::vector<std::uint64_t> hashes(width);
  std::vector<std::size_t> rises(width);
  std::vector<std::size_t> falls(width);
  for (std::size_t row = width; row < study.expression.size(); row += width) {
    for (std::size_t sample = 0; sample < width; ++sample) {
      const double value = study.expression[row + sample];
      const double last = study.expression[row + sample - width];
      rises[sample] += value > last ? 1 : 0;
      falls[sample] += value < last ? 1 : 0;
      const std::uint64_t mark =
          by_order ? std::uint64_t(value > last) : std::bit_cast<std::uint64_t>(value);
      hashes[sample] = std::rotl((hashes[sample] ^ mark) * 0x9E3779B97F4A7C15U + 1, 29);
    }
  }
  std::map<std::uint64_t, std::uint32_t> originals;
  Names pairs;
  for (const std::uint32_t sample : samples) {
    if (std::min(rises[sample], falls[sample]) < least_steps) continue;
    const auto [first, is_new] = originals.emplace(hashes[sample], sample);
    if (!is_new) pairs.push_back(study.samples[first->second] + " = " + study.samples[sample]);
  }
  if (pairs.empty()) return;
  notices.doubt("copied-samples", origin,
                "some samples are copies of others, and so hide the noise: " + examples(pairs),
                "Keep one of each. Only samples that were measured apart are replicates.");
}

}  // namespace permsea::study
