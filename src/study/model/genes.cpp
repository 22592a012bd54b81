#include "study/model/genes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "core/parallel.hpp"
#include "study/model/counts.hpp"

namespace permsea::study {
namespace {

constexpr double shallow_share = 0.1;  ///< Of the median library.

Numbers complete_genes(const Columns& counts, const std::string& subject, const Study& study,
                       Notices& notices) {
  Numbers complete;
  Names incomplete;
  for (std::uint32_t gene = 0; gene < counts.genes(); ++gene) {
    bool has_gap = false;
    for (std::size_t i = 0; i < counts.samples.size(); ++i)
      has_gap |= std::isnan(counts.at(gene, i));
    has_gap ? incomplete.push_back(study.genes[gene]) : complete.push_back(gene);
  }
  if (complete.empty()) {
    throw InputError(
        "every gene lacks a count in some sample",
        "Write 0 where no read was seen, and leave out samples that were not measured.");
  }
  if (!incomplete.empty()) {
    notices.warn("unmeasured-genes", subject,
                 fmt::format("{} with a missing count left out: {}; write 0 where no read was seen",
                             counted(incomplete.size(), "gene"), examples(incomplete)));
  }
  return complete;
}

Names samples_at_most(double size, const std::vector<double>& libraries, const Columns& counts,
                      const Study& study) {
  Names names;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    if (libraries[i] <= size) names.push_back(study.samples[counts.samples[i]]);
  }
  return names;
}

std::vector<double> checked_libraries(const Columns& counts, const Numbers& genes,
                                      const Study& study) {
  std::vector<double> libraries = library_sizes(counts, genes);
  if (const Names empty = samples_at_most(0, libraries, counts, study); !empty.empty()) {
    throw InputError(
        fmt::format("no gene that can be tested has a read in {}", examples(empty)),
        "Leave such a sample out, by writing NA for its class or one of its covariates.");
  }
  return libraries;
}

/// Returns how many residual degrees of freedom it made up, or nothing if it changed no value.
std::optional<std::uint32_t> fill_absent_classes(const Contrast& contrast, double limit,
                                                 Vector& values) {
  struct Class {
    std::size_t samples = 0;
    std::size_t seen = 0;
    std::set<std::size_t> units = {};
  };
  std::map<double, Class> classes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_present(values[i])) limit = std::min(limit, values[i]);
    if (!is_present(contrast.labels[i])) continue;
    Class& own = classes[contrast.labels[i]];
    ++own.samples;
    own.seen += is_present(values[i]) ? 1 : 0;
    own.units.insert(contrast.design->model->unit_of(i));
  }
  const auto shows_it = [](const auto& entry) {
    return entry.second.seen >= 2 && 2 * entry.second.seen > entry.second.samples;
  };
  const auto lacks_it = [](const auto& entry) { return entry.second.seen == 0; };
  if (std::ranges::none_of(classes, shows_it) || std::ranges::none_of(classes, lacks_it))
    return std::nullopt;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_present(contrast.labels[i]) && classes[contrast.labels[i]].seen == 0) values[i] = limit;
  }
  std::uint32_t made_up = 0;
  for (const auto& entry : classes) made_up += lacks_it(entry) ? entry.second.units.size() - 1 : 0;
  return made_up;
}

}  // namespace

Vector values_of_gene(const Study& study, std::size_t gene,
                      std::span<const std::uint32_t> samples) {
  Vector values(samples.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = study.expression[gene * study.samples.size() + samples[i]];
  return values;
}

std::optional<double> detection_limit(const Study& study, std::span<const std::uint32_t> samples) {
  Vector values;
  for (std::size_t row = 0; row < study.expression.size(); row += study.samples.size()) {
    for (const std::uint32_t sample : samples) values.push_back(study.expression[row + sample]);
  }
  if (std::erase_if(values, std::not_fn(is_present)) == 0 || values.empty()) return std::nullopt;
  return quantile(values, 0.05);
}

WhitenedGene::WhitenedGene(const Study& study, const Contrast& contrast, std::uint32_t gene,
                           const Tested& tested) {
  Vector given = values_of_gene(study, gene, contrast.samples);
  for (const double value : given) mean += is_present(value) ? value : 0;
  mean /= double(std::ranges::count_if(given, is_present));
  const auto whiten = [&] {
    const auto first = std::ranges::find_if(given, is_present);
    varies = std::any_of(first, given.end(),
                         [&](double value) { return is_present(value) && value != *first; });
    values = given;
    support = contrast.design->model->whiten(values);
    Vector effects(tested.directions.size());
    is_estimable = LinearModel::standardise(support, tested, effects);
  };
  whiten();
  const bool has_classes = !contrast.continuous || !contrast.levels.empty();
  if (is_estimable || !has_classes || !contrast.detection_limit) return;
  const auto made_up = fill_absent_classes(contrast, *contrast.detection_limit, given);
  if (!made_up) return;
  whiten();
  is_on_or_off = true;
  if (support.residual_df > 0) support.residual_df -= std::min(*made_up, support.residual_df - 1);
}

Numbers normalise_counts(std::span<const std::uint32_t> samples, double needed,
                         const std::string& subject, const Assembly& assembly, Study& study) {
  const Columns counts = {study.expression, study.samples.size(), samples};
  const Numbers complete = complete_genes(counts, subject, study, assembly.notices);
  checked_libraries(counts, complete, study);

  const std::string rule =
      fmt::format("about {:g} reads in {}", assembly.options.min_count,
                  counted(static_cast<std::size_t>(std::ceil(needed)), "sample"));
  Numbers genes = expressed_genes(counts, complete, needed, assembly.options.min_count);
  if (genes.size() < 2) {
    throw InputError(fmt::format("the counts are too low: {} {}",
                                 genes.empty() ? "no gene has" : "only one gene has", rule),
                     "Sum cells by sample with `pseudobulk`. If these are logarithms, use "
                     "`values=log`.");
  }
  const std::vector<double> libraries = checked_libraries(counts, genes, study);
  const std::vector<double> factors = tmm_factors(counts, genes, libraries, assembly.threads);
  to_log_cpm(counts, libraries, factors, assembly.threads);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    study.model.library_sizes[samples[i]] = libraries[i];
    study.model.norm_factors[samples[i]] = factors[i];
  }

  assembly.notices.note(
      "filtered-genes", subject,
      fmt::format("{} of {} kept, having {}; TMM factors run from {:.3f} to {:.3f}",
                  with_commas(genes.size()), counted(complete.size(), "gene"), rule,
                  std::ranges::min(factors), std::ranges::max(factors)));
  std::vector<double> reordered = libraries;
  const Names shallow =
      samples_at_most(shallow_share * quantile(reordered, 0.5), libraries, counts, study);
  if (!shallow.empty()) {
    assembly.notices.warn(
        "shallow-samples", subject,
        fmt::format("{} with under a tenth of the median reads, and so noisier than the model "
                    "assumes: {}",
                    counted(shallow.size(), "sample"), examples(shallow)));
  }
  return genes;
}

void choose_measured_genes(Contrast& contrast, const Study& study, unsigned threads,
                           Notices& notices) {
  enum class Verdict : std::uint8_t { complete, has_gaps, on_or_off, unmeasured, constant };
  const Tested tested = contrast.design->model->tested(contrast);
  std::vector<Verdict> verdicts(study.genes.size());
  parallel_for(verdicts.size(), threads, [&](std::size_t index, unsigned) {
    const WhitenedGene gene(study, contrast, index, tested);
    verdicts[index] = !gene.is_estimable || gene.support.residual_df == 0 ? Verdict::unmeasured
                      : !gene.varies                                      ? Verdict::constant
                      : gene.is_on_or_off                                 ? Verdict::on_or_off
                      : gene.support.gram                                 ? Verdict::has_gaps
                                                                          : Verdict::complete;
  });

  Names unmeasured;
  Names constant;
  Names on_or_off;
  for (std::uint32_t gene = 0; gene < verdicts.size(); ++gene) {
    if (verdicts[gene] == Verdict::unmeasured) {
      unmeasured.push_back(study.genes[gene]);
    } else if (verdicts[gene] == Verdict::constant) {
      constant.push_back(study.genes[gene]);
    } else {
      contrast.genes.push_back(gene);
    }
    if (verdicts[gene] == Verdict::on_or_off) on_or_off.push_back(study.genes[gene]);
  }
  if (contrast.genes.size() < 2 + on_or_off.size()) {
    throw InputError(
        fmt::format("{}: too few genes vary and have values enough for the design", contrast.name),
        "Leave out samples that were not measured, or use fewer terms.");
  }
  if (!on_or_off.empty()) {
    const std::string text = fmt::format(
        "{} seen in most samples of one group and in none of another counted there as at most "
        "{:.4g}, the fifth percentile of all values",
        counted(on_or_off.size(), "gene"), contrast.detection_limit.value_or(0));
    notices.note("on-or-off", contrast.name, text + ": " + examples(on_or_off));
    contrast.treatment += fmt::format("{}The {}.", contrast.treatment.empty() ? "" : " ", text);
  }
  if (const std::size_t partial = std::ranges::count(verdicts, Verdict::has_gaps); partial > 0) {
    notices.note("incomplete-genes", contrast.name,
                 fmt::format("{} with missing values fitted to the samples that have one, with "
                             "fewer degrees of freedom; nothing is imputed",
                             counted(partial, "gene")));
  }
  if (!unmeasured.empty()) {
    notices.warn("unmeasured-genes", contrast.name,
                 fmt::format("{} left out, with too many values missing to estimate both the "
                             "contrast and its noise: {}",
                             counted(unmeasured.size(), "gene"), examples(unmeasured)));
  }
  if (!constant.empty()) {
    notices.warn("constant-genes", contrast.name,
                 fmt::format("{} with the same value in every sample left out: {}",
                             counted(constant.size(), "gene"), examples(constant)));
  }
}

}  // namespace permsea::study
