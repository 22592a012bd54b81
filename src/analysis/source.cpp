#include "analysis/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/cautions.hpp"
#include "core/parallel.hpp"
#include "options/request.hpp"
#include "study/assemble.hpp"

namespace permsea::analysis {
namespace {

constexpr double most_kept_scores = 5e8;

void check_kept_scores(const Problem& problem) {
  if (double(problem.kept) * problem.rows() <= most_kept_scores) return;
  throw InputError(
      fmt::format("`keep_null` would hold {} of {} each in memory",
                  counted(problem.kept, "permutation"), counted(problem.rows(), "score")),
      fmt::format("Keep at most {:.0f}. The histograms always cover every permutation.",
                  std::floor(most_kept_scores / problem.rows())));
}

ContrastState fresh_state(const nulls::Prepared& contrast) {
  ContrastState state;
  state.permutations = contrast.observed.result.permutations;
  state.exhaustive = contrast.observed.result.exhaustive;
  state.pilot = contrast.pilot;
  state.cuts = contrast.problem.cuts;
  state.to_do = {{0, state.in_pilot() ? state.pilot : state.permutations}};
  return state;
}

}  // namespace

Source::Source(Tables tables, Mode mode, Options options, unsigned threads, Notices& notices)
    : options_(std::move(options)),
      null_(nulls::null_named(options_.null, mode)),
      threads_(threads) {
  require_valid({std::string(mode_names[std::size_t(mode)]), options_});
  warn_of_idle_options(options_, mode, null_, tables, notices);
  study_ = study::assemble(std::move(tables), {mode, null_.shuffles_labels()}, options_, threads,
                           notices);
  null_.state_assumptions(study_, options_, notices);
}

// A list is small and quick, so many go together; a comparison of samples holds a whole matrix.
std::size_t Source::block_size() const {
  return study_.mode == Mode::preranked && options_.keep_null <= 1000 ? 32 : 1;
}

std::size_t Source::blocks() const { return ceil_div(study_.contrasts.size(), block_size()); }

std::vector<Contrast> Source::lists(std::size_t first, std::size_t count, unsigned threads) const {
  const auto chosen = std::span(study_.contrasts).subspan(first, count);
  std::vector<Contrast> copies(chosen.begin(), chosen.end());
  if (study_.fetch_scores) study_.fetch_scores(copies, threads);
  return copies;
}

std::vector<nulls::Prepared> Source::prepare(std::size_t first, std::size_t count,
                                             Notices& notices) const {
  const unsigned threads_each = std::max<std::size_t>(threads_ / count, 1);
  // Stored lists get their scores in a study of their own, which ends here.
  const bool is_stored =
      std::ranges::any_of(std::span(study_.contrasts).subspan(first, count),
                          [](const Contrast& list) { return list.stored.has_value(); });
  Study fetched;
  if (is_stored) {
    fetched.genes = study_.genes;
    fetched.sets = study_.sets;
    fetched.contrasts = lists(first, count, threads_);
  }
  std::vector<nulls::Prepared> all(count);
  parallel_for(count, threads_, [&](std::size_t i, unsigned) {
    all[i] = null_.prepare(is_stored ? fetched : study_, is_stored ? i : first + i, options_,
                           threads_each, notices);
    all[i].observed.result.contrast = first + i;
    if (!all[i].collections.empty()) all[i].collections = study_.sets.collections;
  });
  return all;
}

Block Source::read(std::size_t index, Notices& notices) const {
  const std::size_t first = index * block_size();
  Block block;
  block.index = index;
  block.contrasts =
      prepare(first, std::min(block_size(), study_.contrasts.size() - first), notices);
  for (const nulls::Prepared& contrast : block.contrasts) {
    check_kept_scores(contrast.problem);
    block.states.push_back(fresh_state(contrast));
  }
  warn_of_block(study_, options_, block.contrasts, notices);
  return block;
}

}  // namespace permsea::analysis
