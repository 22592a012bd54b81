#include "engine/cpu/repeated_scores.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/stages.hpp"

namespace permsea::engine {
namespace {

constexpr u64 most_repeated_bytes = 1'000'000'000;

/// Whether `action` on the file succeeds.
template <class Action>
bool disk_allows(Action action) {
  try {
    action();
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

void RepeatedScores::serve(const Problem& problem) {
  if (!share_scorers(problem, source_) || problem.seed != source_.seed ||
      problem.alternative != source_.alternative || problem.exhaustive != source_.exhaustive) {
    is_known_.clear();
    held_.clear();
    file_.reset();
    source_ = problem;
  }
  const u64 kept = std::min(problem.repeated, most_repeated_bytes / row_bytes());
  if (kept <= is_known_.size()) return;
  is_known_.resize(kept);
  held_.resize(std::min(kept, memory_ / row_bytes()));
  if (kept > held_.size() && !file_) disk_allows([&] { file_.emplace(OpenFile::nameless({})); });
}

void RepeatedScores::remember(Range range, const i32* scores, std::size_t stride) {
  std::vector<i32> passing;
  for (u64 p = range.begin; p < std::min<u64>(range.end, is_known_.size()); ++p, ++scores) {
    const bool is_held = p < held_.size();
    if (!is_held && !file_) return;
    std::vector<i32>& own = is_held ? held_[p] : passing;
    own.resize(source_.rows());
    for (std::size_t row = 0; row < own.size(); ++row) own[row] = scores[row * stride];
    const auto write = [&] { file_->write((p - held_.size()) * row_bytes(), std::span(own)); };
    is_known_[p] = is_held || disk_allows(write) ? 1 : 0;
  }
}

bool RepeatedScores::recall(Range range, i32* scores, std::size_t stride) {
  for (u64 p = range.begin; p < range.end; ++p) {
    if (p >= is_known_.size() || is_known_[p] == 0) return false;
  }
  std::vector<i32> passing(source_.rows());
  for (u64 p = range.begin; p < range.end; ++p, ++scores) {
    const bool is_held = p < held_.size();
    const auto read = [&] { file_->read((p - held_.size()) * row_bytes(), std::span(passing)); };
    if (!is_held && !disk_allows(read)) return false;
    if (is_held) passing = std::move(held_[p]);
    is_known_[p] = 0;
    for (std::size_t row = 0; row < passing.size(); ++row) scores[row * stride] = passing[row];
  }
  return true;
}

}  // namespace permsea::engine
