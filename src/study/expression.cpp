#include "study/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "study/gene_rows.hpp"

namespace permsea::study {
namespace {

constexpr double largest_value = 1e100;  ///< Sums of squares stay far from overflow.
constexpr double least_raw_peak = 100;   ///< No logarithm of a count is this large.

/// Merges the rows of each gene into its first.
void merge_rows(std::vector<double>& values, std::size_t width, const GeneRows& rows,
                unsigned threads) {
  parallel_for(rows.genes().size(), threads, [&](std::size_t gene, unsigned) {
    if (rows.rows_of(gene).size() == 1) return;
    std::vector<double> scratch;
    for (std::size_t sample = 0; sample < width; ++sample) {
      const auto value_of = [&](std::size_t row) { return values[row * width + sample]; };
      values[rows.rows_of(gene)[0] * width + sample] = rows.merged(gene, value_of, scratch);
    }
  });
}

/// Moves the first row of each gene to the gene's own position, without a second matrix.
void arrange_rows(std::vector<double>& values, std::size_t width, const GeneRows& rows) {
  std::vector<std::uint32_t> place_of_row(values.size() / width);
  std::iota(place_of_row.begin(), place_of_row.end(), 0);
  std::vector<std::uint32_t> row_at = place_of_row;
  for (std::size_t gene = 0; gene < rows.genes().size(); ++gene) {
    const std::uint32_t place = place_of_row[rows.rows_of(gene)[0]];
    if (place == gene) continue;
    double* const target = values.data() + gene * width;
    std::swap_ranges(target, target + width, values.data() + place * width);
    row_at[place] = row_at[gene];
    place_of_row[row_at[place]] = place;
  }
  values.resize(rows.genes().size() * width);
}

struct Survey {
  std::size_t missing = 0;
  double peak = 0;
  bool could_be_counts = true;
};

Survey survey_row(const Study& study, std::size_t gene, const std::string& origin) {
  Survey survey;
  const double* const row = study.expression.data() + gene * study.samples.size();
  for (std::size_t sample = 0; sample < study.samples.size(); ++sample) {
    const double value = row[sample];
    if (std::abs(value) < largest_value) {
      if (!survey.could_be_counts) continue;
      survey.could_be_counts = value >= 0 && value == std::floor(value);
      survey.peak = std::max(survey.peak, value);
    } else if (std::isnan(value)) {
      ++survey.missing;
    } else {
      throw InputError(
          fmt::format("{}: gene {} has the value {} in sample {}", origin, study.genes[gene], value,
                      study.samples[sample]),
          "Write NA in its place. If it is the logarithm of 0, add 1 before taking logarithms.");
    }
  }
  return survey;
}

void survey_values(const Study& study, const std::string& origin, const Assembly& assembly) {
  std::vector<Survey> surveys(study.genes.size());
  parallel_for(surveys.size(), assembly.threads, [&](std::size_t gene, unsigned) {
    surveys[gene] = survey_row(study, gene, origin);
  });
  Survey all;
  for (const Survey& survey : surveys) {
    all = {all.missing + survey.missing, std::max(all.peak, survey.peak),
           all.could_be_counts && survey.could_be_counts};
  }
  if (all.missing > 0) {
    assembly.notices.note(
        "missing-values", origin,
        fmt::format("{} of {} missing, and left out gene by gene", with_commas(all.missing),
                    counted(study.expression.size(), "value")));
  }
  if (all.could_be_counts && all.peak >= least_raw_peak) {
    assembly.notices.warn(
        "raw-counts", origin,
        fmt::format("the values look like raw counts (whole numbers from 0 to {}); normalise "
                    "them first, as "
                    "with DESeq2's vst or edgeR's log-CPM",
                    all.peak));
  }
}

}  // namespace

void adopt_matrix(Matrix matrix, Assembly& assembly, Study& study) {
  const std::string& origin = matrix.origin;
  const GeneRows rows(matrix.ids, assembly, origin, assembly.notices);
  if (const std::string repeats = rows.repeats(0, matrix.ids.size()); !repeats.empty()) {
    assembly.notices.warn("repeated-ids", origin, repeats);
  }
  merge_rows(matrix.values, matrix.samples.size(), rows, assembly.threads);
  arrange_rows(matrix.values, matrix.samples.size(), rows);
  study.genes = rows.genes();
  study.samples = std::move(matrix.samples);
  study.expression = std::move(matrix.values);
  assembly.named.push_back({origin, {}, study.genes});
  survey_values(study, origin, assembly);
}

}  // namespace permsea::study
