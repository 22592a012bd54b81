// The best rows of a run, for the terminal. Its contrasts take turns.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/results.hpp"

namespace permsea::analyses {

class TopSets {
 public:
  struct Entry {
    std::string contrast;
    std::string set;
    std::uint32_t place = 0;  ///< Among the sets of its contrast.
    SetResult row;
  };

  void consider(const Study& study, std::span<const ContrastResult> results);
  /// The entries() of another, which has considered so many later `contrasts`.
  void consider(std::span<const Entry> entries, std::size_t contrasts);
  [[nodiscard]] const std::vector<Entry>& entries() const { return best_; }
  [[nodiscard]] std::string table() const;
  /// How to read table().
  [[nodiscard]] std::string advice() const;

 private:
  [[nodiscard]] bool is_robust() const;

  std::vector<Entry> best_;
  std::size_t contrasts_ = 0;
};

}  // namespace permsea::analyses
