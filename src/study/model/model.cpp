// A matrix, its samples and a design to the contrasts of a linear model.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "core/repeated_notices.hpp"
#include "core/text.hpp"
#include "study/assembly.hpp"
#include "study/expression_checks.hpp"
#include "study/model/compared.hpp"
#include "study/model/counts.hpp"
#include "study/model/genes.hpp"
#include "study/model/hypotheses.hpp"
#include "study/model/noise.hpp"
#include "study/model/terms.hpp"
#include "study/model/values.hpp"
#include "study/sheet_columns.hpp"

namespace permsea::study {
namespace {

/// Those that have every covariate and some data. They are sorted by name, as the order of the
/// samples decides which rotation a random vector stands for.
Numbers usable_samples(const ModelTerms& terms, const Study& study, Notices& notices) {
  Numbers samples =
      order_by(study.samples.size(), [&](std::uint32_t i) { return study.samples[i]; });
  const auto leave_out = [&](const char* code, const std::string& lack, const auto& lacks) {
    Names names;
    for (const std::uint32_t sample : samples) {
      if (lacks(sample)) names.push_back(study.samples[sample]);
    }
    std::erase_if(samples, lacks);
    if (samples.empty()) {
      throw InputError(fmt::format("no sample is left once those with no {} are left out", lack),
                       "Fill in the missing values, or use fewer terms.");
    }
    if (names.empty()) return;
    notices.warn(code, terms.origin,
                 fmt::format("{} with no {} left out: {}", counted(names.size(), "sample"), lack,
                             list_up_to(50, names)));
  };
  std::vector<Covariate> needed = terms.covariates;
  if (terms.split) needed.push_back(*terms.split);
  if (terms.subject) needed.push_back(*terms.subject);
  for (const Covariate& covariate : needed) {
    leave_out("unlabelled-samples", covariate.column,
              [&](std::uint32_t sample) { return std::isnan(covariate.values[sample]); });
  }
  const bool counts = study.model.values == Values::counts;
  leave_out("empty-samples", counts ? "reads" : "values", [&](std::uint32_t sample) {
    for (std::size_t i = sample; i < study.expression.size(); i += study.samples.size()) {
      if (counts ? study.expression[i] > 0 : !std::isnan(study.expression[i])) return false;
    }
    return true;
  });
  return samples;
}

/// Samples that get a model of their own.
struct Group {
  std::string name;  ///< Empty without Options::split.
  Numbers samples;

  [[nodiscard]] std::string name_of(const std::string& contrast) const {
    return name.empty() ? contrast : name + ":" + contrast;
  }
};

std::vector<Group> groups_of(const ModelTerms& terms, const Numbers& samples) {
  if (!terms.split) return {{"", samples}};
  const Covariate split = terms.split->restricted_to(samples);
  std::vector<Group> groups;
  groups.reserve(split.levels.size());
  for (const std::string& level : split.levels) groups.push_back({level, {}});
  for (std::size_t i = 0; i < samples.size(); ++i)
    groups[static_cast<std::size_t>(split.values[i])].samples.push_back(samples[i]);
  return groups;
}

void make_names_distinct(std::vector<Hypothesis>& hypotheses) {
  std::map<std::string, std::size_t> uses;
  for (const Hypothesis& hypothesis : hypotheses) ++uses[hypothesis.name];
  NameIndex names;
  for (Hypothesis& hypothesis : hypotheses) {
    if (uses[hypothesis.name] > 1) hypothesis.name = hypothesis.long_name;
    if (names.find(hypothesis.name)) {
      throw InputError(fmt::format("two contrasts would be named {}", hypothesis.name),
                       "Give each `contrast` once.");
    }
    names.add(hypothesis.name);
  }
}

/// Log ratios lie around 0, so that their level is itself a difference.
bool holds_log_ratios(const Study& study) {
  const auto negatives = std::ranges::count_if(study.expression, [](double x) { return x < 0; });
  const auto positives = std::ranges::count_if(study.expression, [](double x) { return x > 0; });
  return 2 * negatives > positives;
}

class Modeller {
 public:
  Modeller(const ModelTerms& terms, const Numbers& samples, const Assembly& assembly, Study& study)
      : terms_(terms),
        whole_(terms.formula, terms.covariates, samples),
        assembly_(assembly),
        study_(study),
        are_ratios_(holds_log_ratios(study)) {
    // A contrast that no group could test is a mistake, not something to skip.
    static_cast<void>(hypotheses_for({}, whole_));
  }

  void add(const Group& group) {
    attempt(group, group.name, [&] { fit(group); });
  }

 private:
  /// In a split, a step that fails is skipped.
  template <class Step>
  void attempt(const Group& group, const std::string& name, Step step) {
    try {
      step();
    } catch (const InputError& error) {
      if (group.name.empty()) throw;
      skip(study_, name, error);
    }
  }

  std::vector<Hypothesis> hypotheses_for(const Group& group, const ModelMatrix& design) {
    std::vector<Hypothesis> all;
    if (assembly_.options.contrasts.empty()) all = default_hypotheses(design);
    for (const std::string& text : assembly_.options.contrasts) {
      attempt(group, group.name_of(text), [&] {
        std::ranges::move(parse_hypotheses(composed(text), design, whole_),
                          std::back_inserter(all));
      });
    }
    make_names_distinct(all);
    return all;
  }

  void fit(const Group& group) {
    const ModelMatrix design(terms_.formula, terms_.covariates, group.samples);
    Contrast shared;
    shared.weight = assembly_.options.weight;
    shared.part = group.name;
    shared.samples = group.samples;
    shared.design = design.design();
    const std::vector<Hypothesis> hypotheses = hypotheses_for(group, design);
    if (hypotheses.empty()) return;
    const bool counts = study_.model.values == Values::counts;
    if (counts)
      shared.genes = normalise_counts(group.samples,
                                      samples_needed(shared.design->values, group.samples.size()),
                                      group.name, assembly_, study_);
    NoiseModels noise(study_, shared,
                      terms_.subject ? std::optional(terms_.subject->restricted_to(group.samples))
                                     : std::nullopt);
    std::vector<Covariate> unused;
    for (const Covariate& column : terms_.unused) {
      if (Covariate own = column.restricted_to(group.samples);
          own.levels.size() < group.samples.size())
        unused.push_back(std::move(own));
    }
    const auto limit = counts ? std::nullopt : detection_limit(study_, group.samples);
    for_each_input(
        hypotheses.size(), assembly_.notices,
        [&](std::size_t index, Notices& notices) {
          const Hypothesis& hypothesis = hypotheses[index];
          Contrast contrast = shared;
          contrast.name = group.name_of(hypothesis.name);
          contrast.positive = hypothesis.positive;
          contrast.negative = hypothesis.negative;
          contrast.combination = hypothesis.weights;
          contrast.joined = hypothesis.joined;
          contrast.detection_limit = limit;
          // Of a term's many comparisons, some may lack samples while the others can be tested.
          const bool may_skip =
              hypotheses.size() > std::max<std::size_t>(assembly_.options.contrasts.size(), 1);
          try {
            if (shared.design->model->tested(contrast).directions.empty())
              design.refuse_confounded(*shared.design, contrast.combination);
          } catch (const InputError& error) {
            if (group.name.empty() && !may_skip) throw;
            return skip(study_, contrast.name, error);
          }
          attempt(group, contrast.name, [&] {
            const bool is_mixed = assembly_.options.alternative == Alternative::mixed;
            if (!contrast.joined.empty() && !is_mixed &&
                assembly_.options.alternative != Alternative::two_sided)
              throw InputError(contrast.name + " has no direction, so it has no `alternative`",
                               "Leave that out.");
            for (const Covariate& column : unused)
              noise.check_independence(contrast, column, notices);
            noise.choose(contrast, groups_compared(design, hypothesis), notices);
            label_samples(design, hypothesis, contrast);
            if (!counts) choose_measured_genes(contrast, study_, assembly_.threads, notices);
            announce(design, hypothesis, contrast, is_mixed, are_ratios_, notices);
            study_.contrasts.push_back(contrast);
          });
        },
        "contrast");
  }

  const ModelTerms& terms_;
  ModelMatrix whole_;
  const Assembly& assembly_;
  Study& study_;
  bool are_ratios_;
};

/// Those of `order` that some contrast lists in `member`, which then holds places among them.
Numbers renumber(Numbers order, std::size_t count, Numbers Contrast::*member, Study& study) {
  Numbers places(count);
  for (const Contrast& contrast : study.contrasts) {
    for (const std::uint32_t item : contrast.*member) places[item] = 1;
  }
  std::erase_if(order, [&](std::uint32_t item) { return places[item] == 0; });
  for (std::uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (Contrast& contrast : study.contrasts) contrast.*member = picked(places, contrast.*member);
  return order;
}

/// Leaves the study only the genes and samples that its contrasts use, the latter in `order`.
void drop_unused(const Numbers& order, const ModelTerms& terms, Study& study) {
  const Numbers genes =
      renumber(indices(study.genes.size()), study.genes.size(), &Contrast::genes, study);
  const Numbers samples = renumber(order, study.samples.size(), &Contrast::samples, study);

  auto end = study.expression.begin();
  for (const std::uint32_t gene : genes)
    end = std::ranges::copy(values_of_gene(study, gene, samples), end).out;
  study.expression.erase(end, study.expression.end());
  study.genes = picked(study.genes, genes);
  study.samples = picked(study.samples, samples);
  ModelData& model = study.model;
  if (model.values == Values::counts) {
    model.library_sizes = picked(model.library_sizes, samples);
    model.norm_factors = picked(model.norm_factors, samples);
  }
  for (const SheetColumn& column : terms.columns) {
    model.covariates.push_back(column.name);
    model.cells.push_back(picked(column.cells, samples));
  }
}

}  // namespace

void adopt_model(Matrix matrix, const Sheet& design_matrix, Assembly& assembly, Study& study) {
  const ModelTerms terms = read_terms(matrix.annotations, design_matrix, matrix.samples,
                                      assembly.options, assembly.notices);
  study.model.formula = assembly.options.design;
  study.model.values = choose_values(matrix, assembly.options.values, assembly.notices);
  adopt_matrix(std::move(matrix), assembly, study);
  const Numbers samples = usable_samples(terms, study, assembly.notices);
  check_for_copies(study, samples, assembly.named[0].origin, assembly.notices);
  Modeller modeller(terms, samples, assembly, study);
  Numbers order;
  for (const Group& group : groups_of(terms, samples)) {
    modeller.add(group);
    order.insert(order.end(), group.samples.begin(), group.samples.end());
  }
  drop_unused(order, terms, study);
}

}  // namespace permsea::study
