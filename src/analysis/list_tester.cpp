#include "analysis/list_tester.hpp"

#include <algorithm>
#include <deque>

#include "analysis/cautions.hpp"
#include "engine/checked.hpp"
#include "engine/cost.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/opencl_engine.hpp"

namespace permsea::analysis {
namespace {

/// More lanes than this would only wait for the device.
constexpr unsigned most_lanes_on_a_device = 32;
/// With several queues, a GPU scores one list while others are copied to it and back.
constexpr unsigned queues_of_a_gpu = 8;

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
  return source.study().mode == Mode::preranked && source.blocks() > 1 &&
         source.options().keep_null == 0 &&
         source.options().permutations < permutations_worth_keeping;
}

ListCost cost_of_a_list(const Source& source) {
  Study study;
  study.genes = source.study().genes;
  study.sets = source.study().sets;
  study.contrasts = source.lists(0, 1, 1);
  Notices repeated_later;
  const Problem problem =
      source.null().prepare(study, 0, source.options(), 1, repeated_later).problem;
  return {engine::core_seconds_per_permutation(problem) * double(source.options().permutations),
          std::size_t{problem.rows()} * problem.bins * sizeof(u64) +
              study.genes.size() * 4 * sizeof(double) +
              source.study().tested_sets.size() * sizeof(SetResult)};
}

// A block is large enough that its small p-values fill a GPU, and small enough to lose little at a
// stop. The first blocks are small, so that writing starts early, and so are the last, so that all
// lanes finish together.
std::size_t lists_in_block(ListCost cost, std::size_t lists_dealt, std::size_t lists_left,
                           std::size_t lanes) {
  constexpr double most_core_seconds = 2;
  constexpr std::size_t most_bytes = 36'000'000;
  constexpr std::size_t most_lists = 64;
  return std::max<std::size_t>(
      std::min({std::size_t(most_core_seconds / cost.core_seconds), most_bytes / cost.bytes,
                most_lists, lists_dealt / lanes + 1, lists_left / (2 * lanes)}),
      1);
}

unsigned ListTester::lanes(const Placement& placement) {
  return placement.kind == Placement::Kind::cpu
             ? placement.threads
             : std::min(placement.threads, most_lanes_on_a_device);
}

ListTester::ListTester(const Study& study, Options options, bool significant_only,
                       const WorkerContext& place)
    : options_(std::move(options)),
      null_(nulls::null_named(options_.null, Mode::preranked)),
      significant_only_(significant_only),
      abandon_(*place.abandon),
      studies_(lanes(place.placement), study),
      engines_(open_engines(place)) {
  if (place.placement.is_on_trial()) trial_.emplace(place.placement.threads);
}

const Study& ListTester::load(unsigned lane, std::vector<Contrast> lists) {
  studies_.at(lane).contrasts = std::move(lists);
  return studies_[lane];
}

void ListTester::test(unsigned lane,
                      const std::function<void(const ContrastResult&, const Notices&)>& take) {
  const Study& study = studies_.at(lane);
  std::deque<Notices> notices(study.contrasts.size());
  Block block;
  block.states.resize(study.contrasts.size());
  for (u32 i = 0; i < study.contrasts.size(); ++i) {
    nulls::Prepared& list =
        block.contrasts.emplace_back(null_.prepare(study, i, options_, 1, notices[i]));
    list.significant_only = significant_only_;
    warn_of_block(study, options_, {&list, 1}, notices[i]);
    count(list, block.states[i].tally);
  }
  if (options_.refine) refine(block);
  for (u32 i = 0; i < study.contrasts.size(); ++i) {
    ContrastState& state = block.states[i];
    take(null_.summarise(study, std::move(block.contrasts[i]), std::move(state.tally),
                         state.estimates, notices[i]),
         notices[i]);
  }
  permutations_ += options_.permutations * study.contrasts.size();
}

void ListTester::count(const nulls::Prepared& list, Tally& tally) {
  if (trial_) trial_->require_fast(engines_, list.problem);
  while (tally.permutations < options_.permutations) {
    throw_if_abandoned();
    engines_.run(list.problem, {tally.permutations, options_.permutations}, {.stop = &abandon_},
                 tally);
  }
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
