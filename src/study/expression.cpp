// A matrix as read to the study's expression.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "study/expression_checks.hpp"
#include "study/gene_rows.hpp"

namespace permsea::study {
namespace {

constexpr double largest_value = 1e100;  ///< Sums of squares stay far from overflow.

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
  Numbers place_of_row = indices(values.size() / width);
  Numbers row_at = place_of_row;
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

/// Returns how many of the gene's values are missing.
std::size_t check_row(const Study& study, std::size_t gene, const std::string& origin) {
  std::size_t missing = 0;
  const double* const row = study.expression.data() + gene * study.samples.size();
  for (std::size_t sample = 0; sample < study.samples.size(); ++sample) {
    const double value = row[sample];
    if (std::isnan(value)) {
      ++missing;
    } else if (!(std::abs(value) < largest_value)) {
      throw InputError(fmt::format("{}: gene {} has the value {} in sample {}", origin,
                                   study.genes[gene], value, study.samples[sample]),
                       "Write NA in its place, or name it with `missing`. If these are logarithms "
                       "of counts, give the counts.");
    }
  }
  return missing;
}

void check_values(const Study& study, const std::string& origin, const Assembly& assembly) {
  std::vector<std::size_t> by_gene(study.genes.size());
  parallel_for(by_gene.size(), assembly.threads,
               [&](std::size_t gene, unsigned) { by_gene[gene] = check_row(study, gene, origin); });
  const std::size_t missing = std::accumulate(by_gene.begin(), by_gene.end(), std::size_t{0});
  if (missing == 0 || assembly.purpose.mode != Mode::phenotype) return;
  assembly.notices.note(
      "missing-values", origin,
      fmt::format("{} of {} missing, and left out gene by gene", with_commas(missing),
                  counted(study.expression.size(), "value")));
}

}  // namespace

void adopt_matrix(Matrix matrix, Assembly& assembly, Study& study) {
  const std::string& origin = matrix.origin;
  if (study.model.values == Values::counts) {
    assembly.usual_collapse = Merge::sum;
    study.model.library_sizes.resize(matrix.samples.size());
    study.model.norm_factors.resize(matrix.samples.size());
  }
  const GeneRows rows(matrix.ids, assembly, origin, assembly.notices);
  rows.warn_of_repeats(assembly.notices);
  merge_rows(matrix.values, matrix.samples.size(), rows, assembly.threads);
  arrange_rows(matrix.values, matrix.samples.size(), rows);
  study.genes = rows.genes();
  study.samples = std::move(matrix.samples);
  study.expression = std::move(matrix.values);
  assembly.named.push_back({origin, {}, study.genes});
  check_values(study, origin, assembly);
  if (!matrix.is_summed) check_expression(study, origin, assembly.notices);
}

}  // namespace permsea::study
