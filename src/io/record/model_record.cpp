#include "io/record/model_record.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "core/require.hpp"
#include "io/record/pca.hpp"

namespace permsea::io {
namespace {

void append_by_sample(H5Writer& file, const char* path, const Study& study,
                      const Contrast& contrast, const std::vector<double>& values) {
  file.append(path, by_study_sample(study, contrast, values, std::nan("")), study.samples.size());
}

std::uint32_t incomplete_genes(const Study& study, const Contrast& contrast) {
  return std::ranges::count_if(contrast.genes, [&](std::uint32_t gene) {
    const double* const values = &study.expression[gene * study.samples.size()];
    return std::ranges::any_of(contrast.samples, [&](auto i) { return std::isnan(values[i]); });
  });
}

void write_designs(H5Writer& file, const Study& study) {
  std::vector<std::string> names;
  std::vector<std::uint64_t> offsets = {0};
  for (const Contrast& contrast : study.contrasts) {
    const std::size_t width = contrast.coefficients.size();
    names.insert(names.end(), contrast.coefficients.begin(), contrast.coefficients.end());
    offsets.push_back(names.size());
    file.append("/model/coefficients/weight", contrast.combination);
    file.append("/contrasts/incomplete_genes", std::vector{incomplete_genes(study, contrast)});
    std::vector<double> column(contrast.samples.size());
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] = contrast.design[i * width + j];
      append_by_sample(file, "/model/coefficients/design", study, contrast, column);
    }
  }
  file.write_text("/model/coefficients/name", names);
  file.append("/model/coefficients/offsets", offsets);
}

void write_components(H5Writer& file, const Study& study) {
  Pca pca;
  const Contrast* last = nullptr;
  for (const Contrast& contrast : study.contrasts) {
    if (last == nullptr || last->samples != contrast.samples || last->genes != contrast.genes) {
      pca = principal_components(study, contrast);
    }
    last = &contrast;
    append_by_sample(file, "/model/pca/pc1", study, contrast, pca.scores[0]);
    append_by_sample(file, "/model/pca/pc2", study, contrast, pca.scores[1]);
    file.append("/model/pca/share", std::vector{pca.shares[0], pca.shares[1]}, 2);
  }
}

}  // namespace

void add_gene_header(Tsv& table) { table.row("contrast", "gene", "logFC", "t", "pval", "padj"); }

void add_gene_rows(Tsv& table, const Study& study, const ContrastResult& result) {
  const GeneFits& fits = result.fits;
  const std::size_t genes = result.ranked_genes.size();
  PERMSEA_REQUIRE(fits.log_fold_changes.size() == genes && fits.pvals.size() == genes &&
                  fits.padjs.size() == genes);
  for (std::size_t i = 0; i < genes; ++i) {
    table.row(study.contrasts[result.contrast].name, study.genes[result.ranked_genes[i]],
              fits.log_fold_changes[i], result.ranked_scores[i], fits.pvals[i], fits.padjs[i]);
  }
}

void append_fits(H5Writer& file, const ContrastResult& result) {
  const GeneFits& fits = result.fits;
  for (const auto& [path, values] :
       {std::pair{"/ranking/log_fold_change", &fits.log_fold_changes},
        std::pair{"/ranking/pval", &fits.pvals}, std::pair{"/ranking/padj", &fits.padjs},
        std::pair{"/ranking/mean", &fits.means}, std::pair{"/ranking/sd", &fits.sds},
        std::pair{"/ranking/prior_sd", &fits.prior_sds}}) {
    PERMSEA_REQUIRE(values->size() == result.ranked_genes.size());
    file.append(path, *values);
  }
  file.append("/contrasts/prior_df", std::vector{fits.prior_df});
  file.append("/contrasts/residual_df", std::vector{fits.residual_df});
}

void write_model(H5Writer& file, const Study& study) {
  const ModelData& model = study.model;
  file.write_text("/model/formula", std::vector{model.formula});
  file.write_text("/model/values",
                  std::vector{std::string(values_names[static_cast<std::size_t>(model.values)])});
  file.append("/model/library_size", model.library_sizes);
  file.append("/model/norm_factor", model.norm_factors);
  std::vector<std::string> cells;
  for (const auto& column : model.cells) cells.insert(cells.end(), column.begin(), column.end());
  file.write_text("/model/covariates/name", model.covariates);
  file.write_text("/model/covariates/value", cells);
  write_designs(file, study);
  write_components(file, study);
}

SampleLabels labels_of(const Study& study, const Contrast& contrast) {
  if (!contrast.labels.empty()) return {contrast.labels, contrast.continuous};
  const std::size_t width = contrast.combination.size();
  std::vector<double> weighted;
  for (std::size_t i = 0; i < contrast.samples.size(); ++i) {
    weighted.push_back(std::inner_product(contrast.combination.begin(), contrast.combination.end(),
                                          contrast.design.begin() + i * width, 0.0));
  }
  // Two columns may have the same classes, such as yes and no. The contrast is about the one in
  // which every positive sample lies above every negative one.
  for (const auto& cells : study.model.cells) {
    std::vector<double> classes(weighted.size(), std::nan(""));
    double lowest_positive = HUGE_VAL;
    double highest_negative = -HUGE_VAL;
    for (std::size_t i = 0; i < classes.size(); ++i) {
      const std::string& cell = cells[contrast.samples[i]];
      if (cell == contrast.positive) {
        classes[i] = 1;
        lowest_positive = std::min(lowest_positive, weighted[i]);
      } else if (cell == contrast.negative) {
        classes[i] = 0;
        highest_negative = std::max(highest_negative, weighted[i]);
      }
    }
    const double gap = lowest_positive - highest_negative;
    if (std::isfinite(gap) && gap > 0) return {classes, false};
  }
  return {weighted, true};
}

}  // namespace permsea::io
