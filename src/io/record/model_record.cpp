#include "io/record/model_record.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "core/collect.hpp"
#include "io/record/pca.hpp"

namespace permsea::io {
namespace {

void append_by_sample(H5Writer& file, const char* path, const Study& study,
                      const Contrast& contrast, const std::vector<double>& values) {
  file.append(path, by_study_sample(study, contrast, values, std::nan("")), study.samples.size());
}

std::uint32_t incomplete_genes(const Study& study, const Contrast& contrast) {
  if (study.model.values == Values::counts) return 0;
  return std::ranges::count_if(contrast.genes, [&](std::uint32_t gene) {
    const double* const values = &study.expression[gene * study.samples.size()];
    return std::ranges::any_of(contrast.samples, [&](auto i) { return std::isnan(values[i]); });
  });
}

void write_designs(H5Writer& file, const Study& study) {
  std::vector<std::string> names;
  std::vector<std::uint64_t> offsets = {0};
  std::map<const Design*, std::uint64_t> first_rows;
  std::uint64_t rows = 0;
  for (const Contrast& contrast : study.contrasts) {
    const Design& design = *contrast.design;
    const std::size_t width = design.coefficients.size();
    names.insert(names.end(), design.coefficients.begin(), design.coefficients.end());
    offsets.push_back(names.size());
    file.append("/model/coefficients/weight", contrast.combination);
    file.append("/contrasts/incomplete_genes", std::vector{incomplete_genes(study, contrast)});
    file.append("/contrasts/correlation", std::vector{design.correlation});
    file.append("/contrasts/joint", std::vector{std::uint8_t(!contrast.joined.empty())});
    append_by_sample(
        file, "/contrasts/sample_weights", study, contrast,
        design.weights.empty() ? std::vector(contrast.samples.size(), 1.0) : design.weights);
    if (study.contrasts.size() <= most_contrasts_apart) first_rows.clear();
    const auto [first_row, is_new] = first_rows.try_emplace(&design, rows);
    file.append("/contrasts/design_row", std::vector{first_row->second});
    if (!is_new) continue;
    rows += width;
    std::vector<double> column(contrast.samples.size());
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] = design.values[i * width + j];
      append_by_sample(file, "/model/coefficients/design", study, contrast, column);
    }
  }
  file.write_text("/contrasts/treatment", collect(study.contrasts, &Contrast::treatment));
  file.write_text("/contrasts/levels", collect(study.contrasts, [](const Contrast& contrast) {
                    return fmt::format("{}", fmt::join(contrast.levels, "\t"));
                  }));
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

std::string gene_header(bool with_f) {
  return std::string("contrast\tgene\tlogFC\tt\tpval\tpadj") + (with_f ? "\tF\n" : "\n");
}

std::string gene_rows(const Study& study, const ContrastResult& result, bool with_f) {
  const GeneFits& fits = result.fits;
  Tsv table(Tsv::Formulas::defuse);
  for (std::size_t i = 0; i < result.ranked_genes.size(); ++i) {
    table.cells(study.contrasts[result.contrast].name, study.genes[result.ranked_genes[i]],
                fits.log_fold_changes[i], fits.t[i], fits.pvals[i], fits.padjs[i]);
    if (with_f) table.cell(result.ranked_scores[i] * result.ranked_scores[i]);
    table.end_row();
  }
  return table.text();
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

}  // namespace permsea::io
