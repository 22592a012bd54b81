#include "nulls/resampling/null.hpp"

#include "engine/cpu/scorer.hpp"
#include "engine/opencl/scorer.hpp"
#include "nulls/common/prepare.hpp"
#include "nulls/common/stages.hpp"
#include "nulls/common/summary.hpp"
#include "study/vectors.hpp"

namespace permsea::nulls {
namespace {

constexpr u32 bins = 128;

struct ResamplingInput {
  engine::CellDraws draws;
  engine::FixedSets sets;

  /// Cereal cannot fill what is constant.
  template <class Archive>
  void serialize(Archive& archive) {
    ControlCells controls = draws.controls ? *draws.controls : ControlCells();
    archive(controls, draws.drawn, draws.offsets, draws.scales, draws.excess, sets);
    if (!draws.controls) draws.controls = std::make_shared<const ControlCells>(std::move(controls));
  }
};

class ResamplingStages final : public StagesOn<ResamplingInput> {
 public:
  explicit ResamplingStages(const ResamplingInput& given)
      : StagesOn(given, engine::fingerprint_of([&](cereal::BinaryOutputArchive& archive) {
                   archive(given.draws.controls->checksum, given.draws.drawn, given.draws.scales,
                           given.draws.excess, given.sets);
                 })) {}

  [[nodiscard]] std::unique_ptr<engine::CpuScorer> cpu_scorer(
      const Problem& problem) const override {
    return engine::make_fixed_set_scorer(problem, input().sets,
                                         engine::make_cell_keys(input().draws));
  }

  [[nodiscard]] std::unique_ptr<engine::DeviceScorer> device_scorer(
      engine::Session& session, const engine::Shape& shape, const Problem& problem) const override {
    return engine::make_fixed_set_scorer(session, shape, problem, input().sets,
                                         engine::make_cell_keys(session, shape, input().draws));
  }

  [[nodiscard]] double core_seconds(const Problem& problem) const override {
    return 1e-9 * (500 + problem.genes * (7 + 0.06 * input().draws.drawn) +
                   double(input().sets.members.size()));
  }
};

engine::CellDraws draws_of(const Resampling& null) {
  const ControlCells& controls = *null.controls;
  const std::size_t padded = std::size_t{4} * controls.words;
  engine::CellDraws draws = {
      null.controls, null.drawn, std::vector<i32>(padded), std::vector<float>(padded), {}};
  const double scale = 1 / (256 * sqrt(null.drawn));
  for (std::size_t gene = 0; gene < controls.genes.size(); ++gene) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
    draws.offsets[gene] = i32(256 * null.drawn * controls.means[gene] + 0.5);
    draws.scales[gene] = to_coordinate(controls.steps[gene] * scale);
    if (null.excess > 0)
      draws.excess.push_back(to_coordinate(sqrt(null.excess) * controls.normal_scores[gene]));
  }
  return draws;
}

class ResamplingNull final : public Null {
 public:
  [[nodiscard]] std::string_view name() const override { return "controls"; }
  [[nodiscard]] bool serves(Mode mode) const override { return mode == Mode::perturb; }

  [[nodiscard]] Prepared prepare(const Study& study, u32 index, const Options& options,
                                 unsigned /*threads*/, Notices& notices) const override {
    const Contrast& contrast = study.contrasts[index];
    const ControlCells& controls = *contrast.resampling.controls;
    const std::vector<double> z = picked(contrast.scores, controls.genes);
    std::vector<double> scores(z.size());
    const std::vector<u32> order = descending(z);
    for (std::size_t position = 0; position < order.size(); ++position)
      scores[order[position]] = controls.normal_scores[position];

    Observation observation = observe(study, index, options, controls.genes, scores, z);
    Prepared& prepared = observation.prepared;
    prepared.observed.result.fits.t = picked(z, order);
    const ResamplingInput input = {
        draws_of(contrast.resampling),
        with_observed_weights(study, controls.genes, options, observation, notices)};
    prepared.problem.stages = std::make_shared<ResamplingStages>(input);
    prepared.problem.bins = bins;
    prepared.pilot = 0;
    set_cuts(options, prepared);
    return std::move(prepared);
  }

  [[nodiscard]] Bytes pack(const Problem& problem) const override {
    return pack_problem<ResamplingStages>(problem);
  }
  [[nodiscard]] Problem unpack(std::span<const std::uint8_t> bytes) const override {
    return unpack_problem<ResamplingStages>(bytes);
  }
  [[nodiscard]] Problem narrowed(const Problem& problem, std::span<const u32> rows) const override {
    return narrowed_problem<ResamplingStages>(problem, rows);
  }

  [[nodiscard]] ContrastResult summarise(const Study& /*study*/, Prepared contrast, Tally tally,
                                         std::span<const TailEstimate> /*estimates*/,
                                         Notices& /*notices*/) const override {
    const std::vector<NullRow> nulls = null_rows(contrast.problem, tally);
    count_p_values(contrast.problem, nulls, contrast.observed);
    add_further_counts(contrast);
    return finish_pooled(contrast, std::move(tally), nulls);
  }
};

}  // namespace

const Null& resampling_null() {
  static const ResamplingNull null;
  return null;
}

}  // namespace permsea::nulls
