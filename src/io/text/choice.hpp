// How a reader chooses among columns, sheets or readings: by evidence, or not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/collect.hpp"
#include "core/names.hpp"
#include "io/text/origin.hpp"

namespace permsea::io {

using Indices = std::vector<std::size_t>;
using Names = std::vector<std::string>;

/// 0, 1, ..., count - 1.
[[nodiscard]] Indices first_indices(std::size_t count);

/// Those of first_indices(count) that fit.
[[nodiscard]] Indices indices_where(std::size_t count, auto fits) {
  Indices indices = first_indices(count);
  std::erase_if(indices, std::not_fn(fits));
  return indices;
}

/// Whether more than half of `items` fit.
[[nodiscard]] bool most_fit(const auto& items, auto fits) {
  return 2 * std::ranges::count_if(items, fits) > std::ssize(items);
}

[[nodiscard]] NameIndex distinct_names(const auto& names) {
  NameIndex distinct;
  for (const std::string_view name : names) distinct.add(name);
  return distinct;
}

struct Question {
  std::string text;    ///< Follows "cannot tell": "which column is the score".
  std::string remedy;  ///< Names the flag that answers it.
};

/// Narrows candidates down by one kind of evidence after another, the strongest first. The caller
/// announces the outcome.
class Choice {
 public:
  explicit Choice(Indices candidates) : left_(std::move(candidates)) {}

  /// Keeps the candidates whose support(candidate), which is 0 or more, reaches `share` of the
  /// best. Evidence that supports none of them therefore removes none.
  template <typename Support>
  Choice& prefer(Support support, double share = 1) {
    if (left_.size() < 2) return *this;
    std::vector<double> supports;
    for (const std::size_t candidate : left_)
      supports.push_back(static_cast<double>(support(candidate)));
    const double least = share * std::ranges::max(supports);
    Indices kept;
    for (std::size_t i = 0; i < left_.size(); ++i) {
      if (supports[i] >= least) kept.push_back(left_[i]);
    }
    left_ = std::move(kept);
    return *this;
  }

  [[nodiscard]] const Indices& left() const { return left_; }

  using NameOf = std::function<std::string(std::size_t)>;
  using Alike = std::function<bool(std::size_t, std::size_t)>;

  /// Throws InputError, which lists the candidates that are left, unless there is just one, or the
  /// others are all `alike` with the first. Requires a candidate.
  void require_alike(const Origin& origin, const Question& question, const NameOf& name_of,
                     const Alike& alike) const;

  /// The first candidate that is left, after require_alike().
  [[nodiscard]] std::size_t decide(const Origin& origin, const Question& question,
                                   const NameOf& name_of, const Alike& alike = {}) const {
    require_alike(origin, question, name_of, alike);
    return left_[0];
  }

 private:
  Indices left_;
};

/// "a, b, c", shortened past a dozen.
[[nodiscard]] std::string listed(const Indices& items,
                                 const std::function<std::string(std::size_t)>& name_of);

}  // namespace permsea::io
