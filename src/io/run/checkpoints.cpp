#include "io/run/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "io/record/layout.hpp"
#include "io/run/checkpoint.hpp"
#include "io/run/folder.hpp"
#include "io/run/journal.hpp"

namespace permsea::io {

namespace fs = std::filesystem;

void note_older_test(const fs::path& file, Notices& notices) {
  notices.note("resuming", {},
               fmt::format("{} is from an earlier version of permsea, whose test has since been "
                           "corrected, so its work is done again",
                           file.string()));
}

fs::path Checkpoints::file_of(std::size_t block) const {
  return folder_ / (block == 0 ? "checkpoint.h5" : fmt::format("checkpoint.{}.h5", block + 1));
}

bool Checkpoints::has_name_of_one(const fs::path& file) {
  const fs::path stem = file.stem();
  return file.extension() == ".h5" && stem.stem() == "checkpoint" &&
         (!stem.has_extension() || is_digits(stem.extension().string().substr(1)));
}

std::vector<fs::path> Checkpoints::files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (has_name_of_one(entry.path()) || entry.path().filename() == journal_name)
      files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// When overwriting, a checkpoint that is damaged or another run's counts as absent.
template <class Load>
auto Checkpoints::load_own(std::size_t block, Load load) const {
  try {
    auto checkpoint = load(file_of(block));
    if (checkpoint) require_same(identity_, checkpoint->identity, file_of(block));
    return checkpoint;
  } catch (const InputError&) {
    if (!overwrite_) throw;
    return decltype(load(folder_))();
  }
}

Checkpoints::Checkpoints(fs::path folder, Identity identity, std::size_t blocks, bool overwrite,
                         bool has_own_journal, Notices& notices)
    : folder_(std::move(folder)),
      identity_(std::move(identity)),
      blocks_(blocks),
      overwrite_(overwrite),
      notices_(notices) {
  if (overwrite) {
    afresh_ = !continues_overwriting();
  } else if (!load_own(0, load_checkpoint_head) && !has_own_journal) {
    if (const auto results = settings_of_results(folder_))
      require_same(identity_, *results, folder_ / results_name);
  }
  if (!afresh_) finished_ = count_finished();
}

/// Blocks are committed in order, so a binary search finds the first that is not. Should a file
/// have been lost from their midst, its block is done when its results are due.
std::size_t Checkpoints::count_finished() const {
  std::size_t low = 0;
  for (std::size_t high = blocks_; low < high;) {
    const std::size_t middle = (low + high) / 2;
    const auto head = load_own(middle, load_checkpoint_head);
    const bool is_void = head && head->is_old && identity_.analysis == "model";
    if (head && head->finished && !is_void && is_same_run(identity_, head->identity)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// A job that is requeued with --overwrite must not lose its own work. That work is over once every
/// block is finished and the results are this run's too.
bool Checkpoints::continues_overwriting() const {
  const auto first = load_own(0, load_checkpoint_head);
  if (!first || !is_same_run(identity_, first->identity)) return false;
  const std::optional<Settings> results = settings_if_readable(folder_);
  return !results || !is_same_run(identity_, *results) || count_finished() < blocks_;
}

void Checkpoints::restore(analysis::Block& block) const {
  auto checkpoint = afresh_ ? std::nullopt : load_own(block.index, load_checkpoint);
  const bool scores_differ =
      checkpoint && !std::ranges::equal(checkpoint->states, block.states, {}, &ContrastState::cuts,
                                        &ContrastState::cuts);
  if (checkpoint && checkpoint->is_old && (scores_differ || identity_.analysis == "model")) {
    std::call_once(announced_, [&] { note_older_test(file_of(block.index), notices_); });
    return;
  }
  if (scores_differ) {
    if (overwrite_) return;
    throw InputError(
        fmt::format("{} holds other observed scores than this run computes",
                    file_of(block.index).string()),
        fmt::format("Resume it with the version of permsea that wrote it, {}", fresh_start));
  }
  u64 reused = 0;
  for (std::size_t i = 0; checkpoint && i < block.states.size(); ++i) {
    ContrastState& state = block.states[i];
    ContrastState& saved = checkpoint->states[i];
    // A longer pilot, or a change to enumeration, makes the counts so far useless, but for those of
    // further stages.
    if (saved.pilot != state.pilot || saved.exhaustive != state.exhaustive) {
      state.stage_counts = std::move(saved.stage_counts);
      state.stage_to_do = std::move(saved.stage_to_do);
      continue;
    }
    if (!saved.in_pilot()) saved.to_do.push_back({saved.permutations, state.permutations});
    saved.permutations = state.permutations;
    reused += saved.tally.permutations;
    state = std::move(saved);
  }
  block.finished =
      checkpoint && checkpoint->finished && is_same_run(identity_, checkpoint->identity);

  if (!checkpoint && finished_ == 0) return;
  std::call_once(announced_, [&] {
    const std::string earlier =
        finished_ == 0 || blocks_ == 1
            ? ""
            : fmt::format("{} of {} blocks are finished; ", finished_, blocks_);
    notices_.note("resuming", {},
                  fmt::format("{}resuming from {}, with {} done", earlier,
                              file_of(block.index).string(), counted(reused, "permutation")));
  });
}

void Checkpoints::drop_others() {
  if (!afresh_ || std::exchange(has_saved_, true)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (has_name_of_one(entry.path())) fs::remove(entry.path());
  }
}

void Checkpoints::save(const analysis::Block& block, unsigned threads) {
  drop_others();
  save_checkpoint(file_of(block.index), {stored_form(identity_), block.finished}, block.states,
                  threads);
}

// Last first, so that none is ever left after a gap.
void Checkpoints::remove() const {
  for (std::size_t block = blocks_; block-- > 0;) fs::remove(file_of(block));
}

}  // namespace permsea::io
