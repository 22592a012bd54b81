#include "report/model_data.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/collect.hpp"
#include "io/record/pca.hpp"
#include "report/rounded.hpp"

namespace permsea::report {
namespace {

using nlohmann::json;

constexpr std::size_t most_trend_genes = 3000;
constexpr int plotted_digits = 4;

std::vector<double> plotted(const std::vector<double>& values,
                            const std::vector<std::size_t>& places) {
  return rounded(picked(values, places), plotted_digits);
}

}  // namespace

json model_of(const io::ResultsFile& file) {
  const io::H5Reader& h5 = file.h5();
  const auto samples = h5.text("/samples");
  json covariates = json::array();
  for (const std::string& name : h5.text("/model/covariates/name")) {
    const io::RowRange own = {covariates.size() * samples.size(), samples.size()};
    covariates.push_back({{"name", name}, {"values", h5.text("/model/covariates/value", own)}});
  }
  return {{"formula", h5.text("/model/formula", io::RowRange{0, 1}).front()},
          {"values", h5.text("/model/values", io::RowRange{0, 1}).front()},
          {"samples", samples},
          {"covariates", covariates},
          {"pcaGenes", io::pca_genes}};
}

std::vector<std::string> levels_of(const io::ResultsFile& file,
                                   const io::StoredContrast& contrast) {
  std::vector<std::string> levels;
  if (!contrast.is_joint) return levels;
  std::istringstream all(
      file.h5().text("/contrasts/levels", io::RowRange{contrast.index, 1}).front());
  for (std::string level; std::getline(all, level, '\t');) levels.push_back(level);
  return levels;
}

json fit_of(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  const io::H5Reader& h5 = file.h5();
  const io::RowRange own = {contrast.index, 1};
  const auto ends =
      h5.numbers<std::uint64_t>("/model/coefficients/offsets", io::RowRange{contrast.index, 2});
  const io::RowRange coefficients = {ends[0], ends[1] - ends[0]};
  const auto names = h5.text("/model/coefficients/name", coefficients);
  const auto weights = h5.numbers<double>("/model/coefficients/weight", coefficients);
  json tested = json::array();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (weights[i] != 0) tested.push_back({names[i], rounded(weights[i])});
  }
  return {{"coefficients", names.size()},
          {"tested", tested},
          {"treatment",
           h5.has("/contrasts/treatment") ? h5.text("/contrasts/treatment", own).front() : ""},
          {"incomplete", h5.numbers<std::uint32_t>("/contrasts/incomplete_genes", own).front()},
          {"priorDf", h5.numbers<double>("/contrasts/prior_df", own).front()},
          {"residualDf", h5.numbers<double>("/contrasts/residual_df", own).front()}};
}

json pca_of(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  const io::H5Reader& h5 = file.h5();
  const io::RowRange own = {contrast.index, 1};
  const io::RowRange all = {0, h5.rows("/samples")};
  const auto first = h5.numbers<double>("/model/pca/pc1", own, all);
  std::vector<std::size_t> samples;
  for (std::size_t sample = 0; sample < first.size(); ++sample) {
    if (!std::isnan(first[sample])) samples.push_back(sample);
  }
  return {{"samples", samples},
          {"pc1", plotted(first, samples)},
          {"pc2", plotted(h5.numbers<double>("/model/pca/pc2", own, all), samples)},
          {"shares", rounded(h5.numbers<double>("/model/pca/share", own, io::RowRange{0, 2}))}};
}

json trend_of(const io::ResultsFile& file, const io::StoredContrast& contrast) {
  const auto means = file.h5().numbers<double>("/ranking/mean", contrast.ranking);
  const auto sds = file.h5().numbers<double>("/ranking/sd", contrast.ranking);
  const auto prior_sds = file.h5().numbers<double>("/ranking/prior_sd", contrast.ranking);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < contrast.ranking.count; ++i) {
    if (std::isfinite(means[i] + sds[i] + prior_sds[i])) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return means[i]; });
  std::vector<std::size_t> shown(std::min(order.size(), most_trend_genes));
  for (std::size_t i = 0; i < shown.size(); ++i) {
    shown[i] = order[i * (order.size() - 1) / std::max<std::size_t>(shown.size() - 1, 1)];
  }
  return {{"means", plotted(means, shown)},
          {"sds", plotted(sds, shown)},
          {"priorSds", plotted(prior_sds, shown)}};
}

}  // namespace permsea::report
