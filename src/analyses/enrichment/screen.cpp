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
  // Sets of one size share a null row.
  std::vector<bool> sizes(study.genes.size());
  for (const std::uint32_t size : sets.sizes) sizes[size] = true;
  return {1, sets.tested.size(), study::list_size(list), sets.left_out.size(),
          std::uint64_t(std::count(sizes.begin(), sizes.end(), true))};
}

class Screen {
 public:
  Screen(const analysis::Source& source, EnrichmentSink& folder)
      : source_(source),
        folder_(folder),
        journal_(folder.journal()),
        lists_(source.study().contrasts.size()),
        cost_(analysis::cost_of_a_list(source)) {}

  void run(analysis::Executor& executor, const analysis::Supervision& supervision,
           Notices& notices) {
    journal_.read([&](std::span<const std::uint8_t> entry) { dealt_ = unpack_reached(entry); });
    finished_ = resumed_at_ = dealt_.contrasts;
    // A resumed run does what is missing first, and only then writes its results, so that it
    // advances however soon it is stopped again.
    const bool resumes = finished_ > 0;
    if (resumes) {
      notices.note(
          "resuming", {},
          fmt::format("{} of {} are finished; resuming from {}, with {} done",
                      with_commas(finished_), counted(lists_, "list"), journal_.path().string(),
                      counted(finished_ * source_.options().permutations, "permutation")));
    }
    const auto each = double(source_.options().permutations);
    const analysis::JobSize size =
        analysis::job_size(cost_.core_seconds * double(lists_ - finished_), source_.threads());
    const analysis::BlockJob job = {
        .worker = screen_worker,
        .setup = pack_setup(source_.study(), folder_.request(), folder_.layout()),
        .next = [&](std::size_t lanes) { return next(lanes); },
        .take = [&](const Bytes& result) { take(result, !resumes); },
        .save = [&] { to_disk_.push([&] { journal_.sync(); }); },
        .progress =
            [&] {
              return Progress{Progress::Stage::permutations, each * double(finished_),
                              each * double(lists_)};
            }};
    try {
      analysis::BlockScheduler(executor, size, supervision, notices).deal(job);
    } catch (...) {
      to_disk_.finish();
      throw;
    }
    executor.clock().enter(Stage::write);

    to_disk_.finish();
    if (resumes) journal_.read([&](std::span<const std::uint8_t> entry) { write(entry); });
    if (written_ != lists_) {
      throw RunError(journal_.path().string() + " was damaged during the run",
                     "Check the disk, and run the same command again.");
    }
    for (auto& [first, others] : kinds_of_notice_) {
      first.text += likewise(others, "list");
      notices.add(first);
    }
    analysis::warn_of_undefined_nes(signless_, notices);
  }

 private:
  std::optional<Bytes> next(std::size_t lanes) {
    if (dealt_.contrasts == lists_) return std::nullopt;
    const std::size_t count = analysis::lists_in_block(cost_, dealt_.contrasts - resumed_at_,
                                                       lists_ - dealt_.contrasts, lanes);
    // One thread reads lists for about twelve that test them.
    const std::vector<Contrast> lists =
        source_.lists(dealt_.contrasts, count, 1 + source_.threads() / 12);
    Bytes block = pack_lists(lists, dealt_);
    for (const Contrast& list : lists)
      dealt_ += extent_to_come(source_.study(), list, source_.options());
    return block;
  }

  void take(const Bytes& result, bool with_results) {
    folder_.drop_other_checkpoints();
    journal_.append(result);
    if (with_results) write(result);
    finished_ = unpack_reached(result).contrasts;
  }

  void write(std::span<const std::uint8_t> result) {
    ScreenedBlock block = unpack_block(result);
    folder_.add(std::move(block.results), block.best);
    written_ = block.reached.contrasts;
    signless_ += block.signless;
    for (auto& [list, notice] : block.notices) {
      const auto known = std::ranges::find(
          kinds_of_notice_, notice.code, [](const KindOfNotice& kind) { return kind.first.code; });
      if (known == kinds_of_notice_.end()) {
        kinds_of_notice_.push_back({std::move(notice), {}});
      } else {
        known->other_lists.push_back(std::move(list));
      }
    }
  }

  /// Each kind is given once, for the first list that earns it.
  struct KindOfNotice {
    Notice first;
    std::vector<std::string> other_lists;
  };

  const analysis::Source& source_;
  EnrichmentSink& folder_;
  io::Journal& journal_;
  std::size_t lists_;
  analysis::ListCost cost_;
  io::RecordExtent dealt_;
  std::size_t resumed_at_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  std::size_t written_ = 0;
  std::size_t signless_ = 0;
  std::vector<KindOfNotice> kinds_of_notice_;
  /// Syncing gigabytes takes seconds, in which finished blocks would pile up in memory.
  SerialQueue to_disk_{1};
};

}  // namespace

void run_screen(const analysis::Source& source, analysis::Executor& executor,
                EnrichmentSink& folder, const analysis::Supervision& supervision,
                Notices& notices) {
  Screen(source, folder).run(executor, supervision, notices);
}

}  // namespace permsea::analyses
