#include "nulls/labels/null.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/cpu/scorer.hpp"
#include "engine/opencl/scorer.hpp"
#include "nulls/common/experiment.hpp"
#include "nulls/common/prepare.hpp"
#include "nulls/common/stages.hpp"
#include "nulls/common/summary.hpp"

namespace permsea::nulls {
namespace {

struct LabelInput {
  Experiment experiment;
  engine::FixedSets sets;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(experiment, sets);
  }
};

class LabelStages final : public StagesOn<LabelInput> {
 public:
  using StagesOn::StagesOn;

  [[nodiscard]] std::unique_ptr<engine::CpuScorer> cpu_scorer(
      const Problem& problem) const override {
    return engine::make_fixed_set_scorer(problem, input().sets,
                                         engine::make_label_keys(input().experiment));
  }

  [[nodiscard]] std::unique_ptr<engine::DeviceScorer> device_scorer(
      engine::Session& session, const engine::Shape& shape, const Problem& problem) const override {
    return engine::make_fixed_set_scorer(
        session, shape, problem, input().sets,
        engine::make_label_keys(session, shape, input().experiment));
  }

  [[nodiscard]] double core_seconds(const Problem& problem) const override {
    return 1e-9 * (500 + problem.genes * (10 + 0.1 * input().experiment.samples()) +
                   double(input().sets.members.size()));
  }
};

void enumerate_if_few(u64 labelings, const Contrast& contrast, const Options& options,
                      Prepared& prepared, Notices& notices) {
  ContrastResult& result = prepared.observed.result;
  if (labelings > options.permutations) return;
  prepared.problem.exhaustive = result.exhaustive = true;
  result.permutations = labelings;
  notices.note(
      "enumerated", contrast.name,
      fmt::format(
          "there are only {}, so each is scored once and the p-values are exact. The smallest "
          "possible is {}.",
          counted(labelings, "distinct labeling"),
          options.alternative == Alternative::two_sided
              ? fmt::format(
                    "1 over the number with the set's sign: about {:.3g}, and never below 1/{}",
                    smaller(2.0 / double(labelings), 1), labelings)
              : fmt::format("1/{} = {:.3g}", labelings, 1.0 / double(labelings))));
}

/// Chooses the scale of the keys and weights, and scores the observed sets with them.
void weigh_genes(const Study& study, const Contrast& contrast, std::span<const double> metrics,
                 LabelInput& input, Prepared& prepared, Notices& notices) {
  const Problem& problem = prepared.problem;
  auto& [experiment, sets] = input;
  auto& [result, scores] = prepared.observed;
  const double largest_metric =
      larger(fabs(result.ranked_scores.front()), fabs(result.ranked_scores.back()));
  sets.exponent = contrast.weight;
  sets.full_weight = full_weight_for(problem);
  experiment.key_scale = largest_metric > 1e-300 ? two_to(-exponent_of(largest_metric)) : 1;

  std::vector<u64> ranked(problem.genes);
  for (u32 g = 0; g < problem.genes; ++g)
    ranked[g] = u64{key_of_metric(metrics[g], experiment.key_scale)} << 32 | g;
  std::sort(ranked.begin(), ranked.end());
  const double largest = largest_magnitude(ranked.front() >> 32, ranked.back() >> 32);
  std::vector<u32> genes;
  std::vector<double> weights;
  for (const u64 entry : ranked) {
    genes.push_back(contrast.genes[u32(entry)]);
    weights.push_back(weight_of_key(entry >> 32, largest, contrast.weight, sets.full_weight));
  }
  Hits hits = hits_in(genes, study, result.rows);
  move_down_members(
      genes, study, prepared, [&](u32 position) { return problem.genes - 1 - position; }, hits);
  scores = scores_of(hits, weights, result.rows, problem.alternative);
  warn_if_coarse(weights, contrast, notices);
}

class LabelNull final : public Null {
 public:
  [[nodiscard]] std::string_view name() const override { return "labels"; }
  [[nodiscard]] bool serves(Mode mode) const override { return mode == Mode::phenotype; }
  [[nodiscard]] bool shuffles_labels() const override { return true; }

  [[nodiscard]] Prepared prepare(const Study& study, u32 contrast_index, const Options& options,
                                 unsigned threads, Notices& notices) const override {
    const Contrast& contrast = study.contrasts[contrast_index];
    LabelInput input = {lay_out_experiment(study, contrast, threads), {}};
    const std::vector<double> metrics = observed_metrics(input.experiment, contrast, threads);
    Prepared prepared =
        observe(study, contrast_index, options, contrast.genes, metrics, without_noise(metrics))
            .prepared;
    enumerate_if_few(count_labelings(input.experiment), contrast, options, prepared, notices);
    input.sets.members = give_each_set_a_row(study, contrast.genes, options, prepared);
    weigh_genes(study, contrast, metrics, input, prepared, notices);
    prepared.problem.stages = std::make_shared<LabelStages>(std::move(input));
    set_cuts(options, prepared);
    return prepared;
  }

  [[nodiscard]] std::vector<std::uint8_t> pack(const Problem& problem) const override {
    return pack_problem<LabelStages>(problem);
  }
  [[nodiscard]] Problem unpack(std::span<const std::uint8_t> bytes) const override {
    return unpack_problem<LabelStages>(bytes);
  }

  [[nodiscard]] Problem narrowed(const Problem& problem, std::span<const u32> rows) const override {
    return narrowed_problem<LabelStages>(problem, rows);
  }

  [[nodiscard]] ContrastResult summarise(const Study& /*study*/, Prepared contrast, Tally tally,
                                         std::span<const TailEstimate> /*estimates*/,
                                         Notices& /*notices*/) const override {
    return summarise_jointly(std::move(contrast), std::move(tally));
  }
};

}  // namespace

const Null& label_null() {
  static const LabelNull null;
  return null;
}

}  // namespace permsea::nulls
