#include "analyses/enrichment/screen.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analyses/enrichment/screen_worker.hpp"
#include "analysis/cautions.hpp"
#include "analysis/list_tester.hpp"
#include "analysis/schedule/block_scheduler.hpp"
#include "core/repeated_notices.hpp"
#include "core/serial_queue.hpp"
#include "study/selection.hpp"

namespace permsea::analyses {
namespace {

using analysis::Bytes;

/// What a list will add to results.h5. Knowing it beforehand lets each rank compress its own
/// chunks.
io::RecordExtent extent_to_come(const Study& study, const Contrast& list, const Options& options) {
  study::Selection sets = study::select_sets(study, list, options);
  // Random sets of one size share a null row.
  std::vector<bool> sizes(study.genes.size());
  for (const std::uint32_t size : sets.sizes) sizes[size] = true;
  return {1, sets.tested.size(), study::list_size(list), sets.left_out.size(),
          study.mode == Mode::preranked
              ? std::uint64_t(std::count(sizes.begin(), sizes.end(), true))
              : sets.tested.size()};
}

/// Deals the lists, and gathers what the workers say of them.
class Screen {
 public:
  Screen(const analysis::Source& source, analysis::Executor& executor,
         const analysis::Supervision& supervision, Notices& notices)
      : source_(source),
        executor_(executor),
        supervision_(supervision),
        notices_(notices),
        packer_(source.study()) {}

  /// Does the lists after those that were `reached`.
  void deal(const Request& request, const std::optional<io::RecordLayout>& layout,
            io::RecordExtent reached, const std::function<void(const Bytes&)>& take,
            const std::function<void()>& save) {
    const std::span all = source_.study().contrasts;
    const analysis::ListCost cost = analysis::cost_of_a_list(source_);
    io::RecordExtent dealt = reached;
    std::atomic<std::size_t> finished = reached.contrasts;
    analysis::BlockJob job = {screen_worker, packer_.setup(request, layout)};
    job.next = [&](std::size_t lanes) -> std::optional<Bytes> {
      if (dealt.contrasts == all.size()) return std::nullopt;
      const std::size_t count = analysis::lists_in_block(cost, dealt.contrasts - reached.contrasts,
                                                         all.subspan(dealt.contrasts), lanes);
      // One thread reads lists for about twelve that test them.
      const std::vector<Contrast> lists =
          source_.lists(dealt.contrasts, count, 1 + source_.threads() / 12);
      Bytes block = packer_.block(lists, dealt);
      for (const Contrast& list : lists)
        dealt += extent_to_come(source_.study(), list, source_.options());
      return block;
    };
    job.take = [&](const Bytes& result) {
      take(result);
      finished = unpack_reached(result).contrasts;
    };
    job.save = save;
    job.progress = [&] {
      const auto each = double(source_.options().permutations);
      return Progress{Progress::Stage::permutations, each * double(finished),
                      each * double(all.size())};
    };
    const analysis::JobSize size =
        analysis::job_size(cost.core_seconds * double(all.size() - finished), source_.threads());
    analysis::BlockScheduler(executor_, size, supervision_, notices_).deal(job);
  }

  /// Keeps the block's notices.
  ScreenedBlock open(std::span<const std::uint8_t> result) {
    ScreenedBlock block = unpack_block(result);
    signless_ += block.signless;
    for (auto& [list, notice] : block.notices) {
      const auto known = std::ranges::find(
          kinds_of_notice_, notice.code, [](const KindOfNotice& kind) { return kind.first.code; });
      known == kinds_of_notice_.end() ? kinds_of_notice_.push_back({std::move(notice), {}})
                                      : known->other_lists.push_back(std::move(list));
    }
    return block;
  }

  void give_notices() {
    for (auto& [first, others] : kinds_of_notice_) {
      first.text += likewise(others, source_.study().mode == Mode::preranked ? "list" : "contrast");
      notices_.add(first);
    }
    analysis::warn_of_undefined_nes(signless_, notices_);
  }

 private:
  /// Each kind is given once, for the first list that earns it.
  struct KindOfNotice {
    Notice first;
    std::vector<std::string> other_lists;
  };

  const analysis::Source& source_;
  analysis::Executor& executor_;
  const analysis::Supervision& supervision_;
  Notices& notices_;
  ScreenPacker packer_;
  std::size_t signless_ = 0;
  std::vector<KindOfNotice> kinds_of_notice_;
};

}  // namespace

void run_screen(const analysis::Source& source, analysis::Executor& executor,
                EnrichmentSink& folder, const analysis::Supervision& supervision,
                Notices& notices) {
  io::Journal& journal = folder.journal();
  const std::size_t lists = source.study().contrasts.size();
  io::RecordExtent reached;
  journal.read([&](std::span<const std::uint8_t> entry) { reached = unpack_reached(entry); });
  // A resumed run does what is missing first, and only then writes its results, so that it
  // advances however soon it is stopped again.
  const bool resumes = reached.contrasts > 0;
  if (resumes) {
    notices.note(
        "resuming", {},
        fmt::format("{} of {} are finished; resuming from {}, with {} done",
                    with_commas(reached.contrasts), counted(lists, "list"), journal.path().string(),
                    counted(reached.contrasts * source.options().permutations, "permutation")));
  }
  Screen screen(source, executor, supervision, notices);
  std::size_t written = 0;
  const auto write = [&](std::span<const std::uint8_t> result) {
    ScreenedBlock block = screen.open(result);
    folder.add(std::move(block.results), block.best);
    written = block.reached.contrasts;
  };
  const auto take = [&](const Bytes& result) {
    folder.drop_other_checkpoints();
    journal.append(result);
    if (!resumes) write(result);
  };
  // Syncing gigabytes takes seconds, in which finished blocks would pile up in memory.
  SerialQueue to_disk(1);
  try {
    screen.deal(folder.request(), folder.layout(), reached, take,
                [&] { to_disk.push([&] { journal.sync(); }); });
  } catch (...) {
    to_disk.finish();
    throw;
  }
  executor.clock().enter(Stage::write);
  to_disk.finish();
  if (resumes) journal.read(write);
  if (written != lists)
    throw RunError(journal.path().string() + " was damaged during the run",
                   "Check the disk, and run the same command again.");
  screen.give_notices();
}

std::vector<ContrastResult> screen_in_memory(const analysis::Source& source, const Request& request,
                                             analysis::Executor& executor,
                                             const analysis::Supervision& supervision,
                                             Notices& notices) {
  Screen screen(source, executor, supervision, notices);
  std::vector<ContrastResult> results;
  const auto take = [&](const Bytes& bytes) {
    for (ScreenedBlock block = screen.open(bytes); ContrastResult & result : block.whole) {
      result.contrast = results.size();
      results.push_back(std::move(result));
    }
  };
  screen.deal(request, std::nullopt, {}, take, {});
  screen.give_notices();
  return results;
}

}  // namespace permsea::analyses
