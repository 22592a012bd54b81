#include "study/model/genes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/parallel.hpp"
#include "study/model/counts.hpp"
#include "study/model/least_squares.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;
using Numbers = std::vector<std::uint32_t>;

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

enum class Verdict : std::uint8_t { complete, has_gaps, unmeasured, constant };

Verdict judge_gene(std::vector<double>& values, const ContrastDesign& design) {
  const auto is_present = [](double value) { return !std::isnan(value); };
  const auto first = std::ranges::find_if(values, is_present);
  const bool varies = std::any_of(
      first, values.end(), [&](double value) { return is_present(value) && value != *first; });
  if (std::ranges::all_of(values, is_present))
    return varies ? Verdict::complete : Verdict::constant;
  const ContrastDesign::Support support = design.fill_gaps(values);
  if (support.precision == 0 || support.residual_df == 0) return Verdict::unmeasured;
  return varies ? Verdict::has_gaps : Verdict::constant;
}

}  // namespace

Numbers normalise_counts(std::span<const std::uint32_t> samples, double needed,
                         const std::string& subject, const Assembly& assembly, Study& study) {
  const Columns counts = {study.expression, study.samples.size(), samples};
  const Numbers complete = complete_genes(counts, subject, study, assembly.notices);
  checked_libraries(counts, complete, study);

  const std::string rule = fmt::format(
      "about 10 reads in {}", counted(static_cast<std::size_t>(std::ceil(needed)), "sample"));
  Numbers genes = expressed_genes(counts, complete, needed);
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

Numbers measured_genes(const Contrast& contrast, const Assembly& assembly, const Study& study) {
  const ContrastDesign design(contrast);
  std::vector<Verdict> verdicts(study.genes.size());
  parallel_for(verdicts.size(), assembly.threads, [&](std::size_t gene, unsigned) {
    std::vector<double> values(contrast.samples.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = study.expression[gene * study.samples.size() + contrast.samples[i]];
    verdicts[gene] = judge_gene(values, design);
  });
  Numbers genes;
  Names unmeasured;
  Names constant;
  for (std::uint32_t gene = 0; gene < verdicts.size(); ++gene) {
    if (verdicts[gene] == Verdict::unmeasured) {
      unmeasured.push_back(study.genes[gene]);
    } else if (verdicts[gene] == Verdict::constant) {
      constant.push_back(study.genes[gene]);
    } else {
      genes.push_back(gene);
    }
  }
  if (genes.size() < 2) {
    throw InputError(
        fmt::format("{}: too few genes vary and have values enough for the design", contrast.name),
        "Leave out samples that were not measured, or use fewer terms.");
  }
  Notices& notices = assembly.notices;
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
  return genes;
}

}  // namespace permsea::study
