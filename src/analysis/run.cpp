#include "analysis/run.hpp"

#include <algorithm>
#include <future>
#include <optional>

#include "analysis/cautions.hpp"
#include "analysis/passes.hpp"
#include "core/parallel.hpp"
#include "engine/cost.hpp"

namespace permsea::analysis {
namespace {

JobSize size_of(const Source& source, const Block& block) {
  const double permutations =
      double(block.states.front().permutations) * double(source.study().contrasts.size());
  return job_size(
      engine::core_seconds_per_permutation(block.contrasts.front().problem) * permutations,
      source.threads());
}

class Flow {
 public:
  Flow(const Source& source, Executor& executor, Sink& sink, const Supervision& supervision,
       Notices& notices)
      : source_(source),
        executor_(executor),
        sink_(sink),
        supervision_(supervision),
        notices_(notices) {}

  /// Finishes and commits the blocks from `first` on. Results must reach the sink in order, so
  /// they are passed on only if that is the very first.
  void from(std::size_t first) {
    const bool with_results = first == 0;
    Notices repeated_later;
    std::future<Block> reading;
    std::future<void> writing;
    const auto start_reading = [&](std::size_t index) {
      reading = beside([this, index, &notices = with_results ? notices_ : repeated_later] {
        Block block = source_.read(index, notices);
        sink_.restore(block);
        return block;
      });
    };
    const auto await_writing = [&] {
      const During during(executor_.clock(), Stage::write);
      if (writing.valid()) writing.get();
    };

    start_reading(first);
    for (std::size_t index = first; index < source_.blocks(); ++index) {
      executor_.clock().enter(Stage::read);
      Block block = reading.get();
      if (index + 1 < source_.blocks()) start_reading(index + 1);
      const bool was_finished = block.finished;
      const bool has_changed = compute(block, [&] {
        await_writing();
        sink_.save(block);
      });
      const bool is_committed = was_finished && !has_changed;
      await_writing();
      writing = beside([this, is_committed, with_results, done = std::move(block)]() mutable {
        if (!is_committed) sink_.save(done);
        if (with_results) sink_.add(summarise(std::move(done)));
      });
      if (!overlaps()) await_writing();
    }
    await_writing();
  }

  /// Results whose NES is undefined.
  [[nodiscard]] std::size_t signless() const { return signless_; }

 private:
  [[nodiscard]] bool overlaps() const { return source_.threads() > 1 && source_.blocks() > 1; }

  template <class Work>
  std::future<std::invoke_result_t<Work>> beside(Work work) const {
    return std::async(overlaps() ? std::launch::async : std::launch::deferred, std::move(work));
  }

  bool compute(Block& block, const std::function<void()>& save) {
    if (!rounds_) rounds_.emplace(executor_, size_of(source_, block), supervision_, notices_);
    executor_.clock().enter(Stage::compute);
    return finish_block(block, source_, *rounds_, save);
  }

  std::vector<ContrastResult> summarise(Block block) {
    std::vector<ContrastResult> results(block.contrasts.size());
    parallel_for(results.size(), source_.threads(), [&](std::size_t i, unsigned) {
      ContrastState& state = block.states[i];
      results[i] = source_.null().summarise(source_.study(), std::move(block.contrasts[i]),
                                            std::move(state.tally), state.estimates, notices_);
    });
    for (const ContrastResult& result : results) {
      signless_ += std::ranges::count_if(result.rows,
                                         [](const SetResult& row) { return std::isnan(row.nes); });
    }
    return results;
  }

  const Source& source_;
  Executor& executor_;
  Sink& sink_;
  const Supervision& supervision_;
  Notices& notices_;
  std::optional<Rounds> rounds_;  ///< Made once a block has shown how large the job is.
  std::size_t signless_ = 0;
};

}  // namespace

void run(const Source& source, Executor& executor, Sink& sink, const Supervision& supervision,
         Notices& notices) {
  Flow flow(source, executor, sink, supervision, notices);
  // A resumed run does what is missing first, and only then turns committed counts into results.
  const std::size_t finished = sink.finished_blocks();
  if (finished > 0 && finished < source.blocks()) flow.from(finished);
  flow.from(0);
  warn_of_undefined_nes(flow.signless(), notices);
}

}  // namespace permsea::analysis
