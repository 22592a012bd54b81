// A matrix and its sheet to contrasts, each checked against what its metric needs.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/sort_distinct.hpp"
#include "study/assembly.hpp"
#include "study/design.hpp"
#include "study/expression_checks.hpp"
#include "study/model/counts.hpp"
#include "study/model/genes.hpp"
#include "study/model/values.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t least_for_spread = 3;
constexpr std::size_t least_for_shuffling = 7;

/// Of the negative class, then the positive.
using ClassSizes = std::array<std::size_t, 2>;

ClassSizes class_sizes(const Contrast& contrast) {
  const std::size_t positive = std::ranges::count(contrast.labels, 1.0);
  return {contrast.labels.size() - positive, positive};
}

std::string_view metric_of(const Contrast& contrast) {
  return metric_names[static_cast<std::size_t>(contrast.metric)];
}

bool any_label_can_move(const Contrast& contrast) {
  std::map<std::uint32_t, double> first_labels;
  for (std::size_t i = 0; i < contrast.labels.size(); ++i) {
    if (first_labels.emplace(contrast.blocks[i], contrast.labels[i]).first->second !=
        contrast.labels[i])
      return true;
  }
  return false;
}

void require_samples(const Contrast& contrast, const Assembly& assembly) {
  if (is_correlation(contrast.metric) && contrast.samples.size() < least_for_spread) {
    throw InputError(fmt::format("{} has {}, but `metric={}` needs {}", contrast.name,
                                 counted(contrast.samples.size(), "sample"), metric_of(contrast),
                                 least_for_spread),
                     "Add samples, or rank the genes yourself and use permsea preranked.");
  }
  if (std::ranges::min(contrast.labels) == std::ranges::max(contrast.labels)) {
    throw InputError(fmt::format("every sample has the same {}", contrast.name),
                     "Choose a phenotype that varies, with `class_column`.");
  }
  const ClassSizes sizes = class_sizes(contrast);
  if ((contrast.metric == Metric::signal2noise || contrast.metric == Metric::ttest) &&
      std::ranges::min(sizes) < least_for_spread) {
    throw InputError(fmt::format("class {} has {}, but `metric={}` needs {} in each class",
                                 sizes[1] <= sizes[0] ? contrast.positive : contrast.negative,
                                 counted(std::ranges::min(sizes), "sample"), metric_of(contrast),
                                 least_for_spread),
                     "Use the model analysis (permsea model), which tests studies this small.");
  }
  if (assembly.purpose.shuffles_labels && !any_label_can_move(contrast)) {
    throw InputError(
        fmt::format("in {}, no label can move: all samples of each {} have the same one",
                    contrast.name, assembly.options.blocks),
        "`blocks` needs pairs or batches that hold both sides of the comparison.");
  }
}

enum class Verdict : std::uint8_t { usable, unmeasured, not_positive };

/// The lowest mean that a class of any labeling can have: that of the lowest values, of which it
/// has fewest when it also holds all the missing ones.
double lowest_mean(const double* row, const Contrast& contrast, std::size_t smaller_class) {
  std::vector<double> values;
  for (const std::uint32_t sample : contrast.samples) {
    if (!std::isnan(row[sample])) values.push_back(row[sample]);
  }
  const std::size_t missing = contrast.samples.size() - values.size();
  const std::size_t count = smaller_class > missing ? smaller_class - missing : 1;
  if (const double lowest = std::ranges::min(values); lowest > 0) return lowest;
  std::ranges::partial_sort(values, values.begin() + count);
  return mean(std::span(values).first(count));
}

Verdict judge_gene(const double* row, const Contrast& contrast, std::size_t smaller_class,
                   bool shuffled) {
  const bool divides = contrast.metric == Metric::ratio || contrast.metric == Metric::log2ratio;
  ClassSizes counts = {};
  std::array<double, 2> sums = {};
  const auto measured = [&] {
    return contrast.continuous ? counts[0] + counts[1] >= 2 : counts[0] > 0 && counts[1] > 0;
  };
  const std::size_t size = contrast.samples.size();
  for (std::size_t step = 0; step < size && (divides || !measured()); ++step) {
    // From both ends in turn, as that soon meets both classes.
    const std::size_t i = step % 2 == 0 ? step / 2 : size - 1 - step / 2;
    const double value = row[contrast.samples[i]];
    if (std::isnan(value)) continue;
    const std::size_t side = contrast.labels[i] == 1 ? 1 : 0;
    ++counts[side];
    sums[side] += value;
  }
  if (!measured()) return Verdict::unmeasured;
  if (!divides) return Verdict::usable;
  const double lowest =
      !shuffled ? std::ranges::min(sums) : lowest_mean(row, contrast, smaller_class);
  return lowest > 0 ? Verdict::usable : Verdict::not_positive;
}

/// `genes` are those to choose from.
void choose_genes(Contrast& contrast, const Numbers& genes, const Study& study,
                  const Assembly& assembly) {
  const std::size_t smaller_class = std::ranges::min(class_sizes(contrast));
  const bool shuffled = assembly.purpose.shuffles_labels;
  std::vector<Verdict> verdicts(study.genes.size());
  parallel_for(verdicts.size(), assembly.threads, [&](std::size_t gene, unsigned) {
    verdicts[gene] = judge_gene(&study.expression[gene * study.samples.size()], contrast,
                                smaller_class, shuffled);
  });
  Names unmeasured;
  Names not_positive;
  for (const std::uint32_t gene : genes) {
    if (verdicts[gene] == Verdict::usable) {
      contrast.genes.push_back(gene);
    } else {
      (verdicts[gene] == Verdict::unmeasured ? unmeasured : not_positive)
          .push_back(study.genes[gene]);
    }
  }
  if (!not_positive.empty()) {
    throw InputError(
        fmt::format(
            "{}: `metric={}` needs positive class means, but {} can have a mean of 0 or less{}: {}",
            assembly.named[0].origin, metric_of(contrast), counted(not_positive.size(), "gene"),
            shuffled ? " once labels are shuffled" : "", examples(not_positive)),
        "Use `metric=diff` on logarithms, or make every value positive.");
  }
  if (!unmeasured.empty()) {
    assembly.notices.warn(
        "unmeasured-genes", contrast.name,
        fmt::format("{} with {} left out: {}", counted(unmeasured.size(), "gene"),
                    contrast.continuous ? "fewer than 2 values" : "no value in one class",
                    examples(unmeasured)));
  }
}

/// Normalises counts, and looks other values over. Returns the genes that are worth ranking.
Numbers prepare_values(const std::vector<Contrast>& contrasts, const Assembly& assembly,
                       Study& study) {
  Numbers samples;
  double needed = double(study.samples.size());
  for (const Contrast& contrast : contrasts) {
    if (contrast.samples.empty()) continue;
    samples.insert(samples.end(), contrast.samples.begin(), contrast.samples.end());
    needed = std::min(needed, samples_needed(contrast.labels, contrast.samples.size()));
  }
  sort_distinct(samples);
  const std::string& origin = assembly.named[0].origin;
  check_for_copies(study, samples, origin, assembly.notices);
  if (study.model.values == Values::log || samples.empty()) {
    warn_of_scale(study, origin, assembly.notices);
    return indices(study.genes.size());
  }
  Numbers genes = normalise_counts(samples, needed, origin, assembly, study);
  if (assembly.options.metric == Metric::ratio || assembly.options.metric == Metric::log2ratio) {
    for (const std::uint32_t sample : samples) {
      for (std::size_t i = sample; i < study.expression.size(); i += study.samples.size()) {
        if (double& value = study.expression[i]; !std::isnan(value)) value = portable_pow(2, value);
      }
    }
  }
  return genes;
}

void announce(const std::vector<Contrast>& contrasts, const Assembly& assembly) {
  Names small;
  for (const Contrast& contrast : contrasts) {
    const ClassSizes sizes = class_sizes(contrast);
    assembly.notices.note(
        "direction", contrast.name,
        contrast.continuous
            ? fmt::format("a positive score means rising with {} ({}, {})", contrast.name,
                          counted(contrast.samples.size(), "sample"), metric_of(contrast))
            : fmt::format("a positive score means higher in {} ({}) than in {} ({}), by {}",
                          contrast.positive, counted(sizes[1], "sample"), contrast.negative,
                          with_commas(sizes[0]), metric_of(contrast)));
    if ((contrast.continuous ? contrast.samples.size() : std::ranges::min(sizes)) <
        least_for_shuffling)
      small.push_back(contrast.name);
  }
  if (!small.empty() && assembly.purpose.shuffles_labels) {
    assembly.notices.warn(
        "few-samples", examples(small),
        fmt::format("with fewer than {} samples a class, labels can be shuffled in few ways "
                    "and p-values are coarse; "
                    "the model analysis (permsea model) is made for small and paired studies",
                    least_for_shuffling));
  } else if (!small.empty() || !assembly.options.blocks.empty()) {
    assembly.notices.note(
        "consider-model", {},
        "the model analysis (permsea model) is made for small studies, pairs and batches");
  }
}

}  // namespace

void adopt_phenotypes(Matrix matrix, Assembly& assembly, Study& study) {
  const Sheet sheet = std::move(matrix.annotations);
  const std::optional<Values> stated = assembly.options.values;
  if (stated ? stated == Values::counts : are_raw_counts(matrix))
    study.model.values = choose_values(matrix, stated, assembly.notices);
  adopt_matrix(std::move(matrix), assembly, study);
  std::vector<Contrast> contrasts =
      design_contrasts(sheet, study.samples, assembly.options, assembly.notices);
  const Numbers genes = prepare_values(contrasts, assembly, study);
  for (Contrast& contrast : contrasts) {
    try {
      require_samples(contrast, assembly);
      choose_genes(contrast, genes, study, assembly);
      study.contrasts.push_back(std::move(contrast));
    } catch (const InputError& error) {
      if (!assembly.options.contrasts.empty()) throw;  // It was asked for by name.
      skip(study, contrast.name, error);
    }
  }
  announce(study.contrasts, assembly);
}

}  // namespace permsea::study
