#include "analysis/list_tester.hpp"

#include <algorithm>
#include <deque>

#include "analysis/cautions.hpp"
#include "engine/checked.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/opencl_engine.hpp"
#include "engine/stages.hpp"

namespace permsea::analysis {
namespace {

/// More lanes than this would only wait for the device.
constexpr unsigned most_lanes_on_a_device = 32;
/// With several queues, a GPU scores one list while others are copied to it and back.
constexpr unsigned queues_of_a_gpu = 8;

constexpr std::size_t most_lists = 64;
/// Of perturbations that share their draws, which take nearly all of the time.
constexpr std::size_t most_sharing_lists = 256;

std::vector<std::unique_ptr<engine::Engine>> open_engines(const WorkerContext& place) {
  const unsigned lanes = ListTester::lanes(place.placement);
  std::vector<std::unique_ptr<engine::Engine>> engines;
  if (place.placement.kind == Placement::Kind::cpu) {
    while (engines.size() < lanes) engines.push_back(engine::make_cpu_engine(1));
    return engines;
  }
  const DeviceInfo& device = place.placement.device;
  engines = engine::make_opencl_engines(
      device, engine::shape_for(device, place.kernel_shape, place.small_job),
      std::min(lanes, queues_of_a_gpu));
  for (auto& engine : engines) engine = engine::self_checking(std::move(engine));
  return engines;
}

}  // namespace

bool is_screen(const Source& source) {
  const Mode mode = source.study().mode;
  const std::size_t most_alone = mode == Mode::preranked ? 1
                                 : mode == Mode::perturb ? 4
                                                         : most_contrasts_apart;
  return mode != Mode::phenotype && source.blocks() > most_alone &&
         source.options().keep_null == 0 &&
         (mode == Mode::perturb || source.options().permutations < permutations_worth_keeping);
}

ListCost cost_of_a_list(const Source& source) {
  const Study& study = source.study();
  Notices repeated_later;
  const Problem problem = source.prepare(0, 1, repeated_later).front().problem;
  // The histograms of perturbations are shared, but each keeps its leading edges until the end.
  const std::size_t of_a_row = study.mode == Mode::perturb ? 300 : problem.bins * sizeof(u64);
  return {engine::core_seconds_per_permutation(problem) * double(source.options().permutations),
          problem.rows() * of_a_row + study.genes.size() * 4 * sizeof(double) +
              study.tested_sets.size() * sizeof(SetResult)};
}

// A block is large enough that its small p-values fill a GPU, and small enough to lose little at a
// stop. The first blocks are small, so that writing starts early, and so are the last, so that all
// lanes finish together.
std::size_t lists_in_block(ListCost cost, std::size_t lists_dealt, std::span<const Contrast> left,
                           std::size_t lanes) {
  if (const Resampling& null = left.front().resampling; null.controls) {
    const std::size_t sharing =
        std::ranges::find_if(left, [&](const Contrast& list) { return list.resampling != null; }) -
        left.begin();
    return ceil_div(sharing, ceil_div(sharing, std::clamp<std::size_t>(150'000'000 / cost.bytes, 1,
                                                                       most_sharing_lists)));
  }
  constexpr double most_core_seconds = 2;
  constexpr std::size_t most_bytes = 36'000'000;
  return std::max<std::size_t>(
      std::min({std::size_t(most_core_seconds / cost.core_seconds), most_bytes / cost.bytes,
                most_lists, lists_dealt / lanes + 1, left.size() / (2 * lanes)}),
      1);
}

unsigned ListTester::lanes(const Placement& placement) {
  return placement.kind == Placement::Kind::cpu
             ? placement.threads
             : std::min(placement.threads, most_lanes_on_a_device);
}

ListTester::ListTester(Study study, Options options, bool significant_only,
                       const WorkerContext& place)
    : options_(std::move(options)),
      null_(nulls::null_named(options_.null, study.mode)),
      significant_only_(significant_only),
      abandon_(*place.abandon),
      threads_(place.placement.threads),
      study_(std::move(study)),
      loaded_(lanes(place.placement)),
      engines_(open_engines(place)) {
  study_.contrasts.resize(loaded_.size() * most_sharing_lists);
  if (place.placement.is_on_trial()) trial_.emplace(place.placement.threads);
}

const Study& ListTester::load(unsigned lane, std::vector<Contrast> lists) {
  const std::size_t first = lane * most_sharing_lists;
  loaded_.at(lane) = {first, first + lists.size()};
  std::ranges::move(lists, &study_.contrasts[first]);
  return study_;
}

void ListTester::test(unsigned lane,
                      const std::function<void(ContrastResult, const Notices&)>& take) {
  const Range own = loaded_.at(lane);
  std::deque<Notices> notices(own.size());
  Block block;
  block.states.resize(own.size());
  for (u32 i = 0; i < own.size(); ++i) {
    throw_if_abandoned();
    notices[i].allow(options_.allow);
    // The first contrast of a model fits it for all, while the other lanes wait.
    const unsigned threads = study_.mode == Mode::model ? threads_ : 1;
    nulls::Prepared& list = block.contrasts.emplace_back(
        null_.prepare(study_, own.begin + i, options_, threads, notices[i]));
    list.significant_only = significant_only_;
    warn_of_block(study_, options_, {&list, 1}, notices[i]);
    if (study_.mode == Mode::perturb) {
      PERMSEA_REQUIRE(engine::share_scorers(list.problem, block.contrasts.front().problem));
      list.problem.stages = block.contrasts.front().problem.stages;
      continue;
    }
    SharedCounts counts = count({&list, 1});
    list.problem = std::move(counts.problem);
    block.states[i].tally = std::move(counts.tally);
  }
  const std::optional shared =
      study_.mode == Mode::perturb ? std::optional(count(block.contrasts)) : std::nullopt;
  if (options_.refine && null_.estimates_tails()) refine(block);
  for (u32 i = 0; i < own.size(); ++i) {
    ContrastState& state = block.states[i];
    if (shared)
      std::tie(block.contrasts[i].problem, state.tally) = std::tie(shared->problem, shared->tally);
    take(null_.summarise(study_, std::move(block.contrasts[i]), std::move(state.tally),
                         state.estimates, notices[i]),
         notices[i]);
  }
  permutations_ += options_.permutations * own.size();
}

SharedCounts ListTester::count(std::span<nulls::Prepared> lists) {
  if (trial_) trial_->require_fast(engines_, lists.front().problem);
  SharedCounts counts;
  engines_.borrow([&](engine::Engine& engine) {
    counts = count_together(lists, null_, [&](const Problem& problem, Range range) {
      Tally tally;
      while (tally.permutations < range.size()) {
        throw_if_abandoned();
        engine.run(problem, {range.begin + tally.permutations, range.end}, {.stop = &abandon_},
                   tally);
      }
      return tally;
    });
  });
  return counts;
}

void ListTester::refine(Block& block) {
  std::vector<nulls::TailTask> tasks;
  std::vector<ContrastState*> owners;
  for (std::size_t i = 0; i < block.states.size(); ++i) {
    const nulls::Prepared& list = block.contrasts[i];
    for (const TailQuery& query :
         null_.tails_to_refine(list, block.states[i].tally, options_.precision)) {
      tasks.push_back({&list.problem, query});
      owners.push_back(&block.states[i]);
    }
  }
  const double precision = options_.precision;
  const std::size_t at_once = nulls::tails_at_once(precision, queues_of_a_gpu);
  for (std::size_t first = 0; first < tasks.size(); first += at_once) {
    throw_if_abandoned();
    const auto some = std::span(tasks).subspan(first, std::min(at_once, tasks.size() - first));
    const std::vector<TailEstimate> estimates = null_.estimate_tails(engines_, some, precision, 1);
    for (std::size_t i = 0; i < some.size(); ++i)
      owners[first + i]->estimates.push_back(estimates[i]);
  }
}

void ListTester::throw_if_abandoned() const {
  if (abandon_) throw Cancelled();
}

}  // namespace permsea::analysis
