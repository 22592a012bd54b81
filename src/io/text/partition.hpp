// The classes into which the values of a column sort the rows of a table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace permsea::io {

class Partition {
 public:
  /// Rows with the same value_of(row), a whole number, share a class.
  template <typename ValueOf>
  [[nodiscard]] static Partition by(std::size_t rows, ValueOf value_of) {
    Partition partition;
    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    partition.classes_.reserve(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const auto [entry, is_new] = numbers.try_emplace(value_of(row), numbers.size());
      if (is_new) partition.sizes_.push_back(0);
      ++partition.sizes_[entry->second];
      partition.classes_.push_back(entry->second);
    }
    return partition;
  }

  [[nodiscard]] static Partition whole(std::size_t rows) {
    return by(rows, [](std::size_t /*row*/) { return 0; });
  }

  [[nodiscard]] std::size_t rows() const { return classes_.size(); }
  [[nodiscard]] std::size_t count() const { return sizes_.size(); }
  [[nodiscard]] std::size_t largest() const {
    return sizes_.empty() ? 0 : std::ranges::max(sizes_);
  }
  [[nodiscard]] std::uint32_t class_of(std::size_t row) const { return classes_[row]; }

  /// Rows share a class if they do both here and in `other`.
  [[nodiscard]] Partition crossed(const Partition& other) const {
    return by(rows(),
              [&](std::size_t row) { return classes_[row] * other.count() + other.classes_[row]; });
  }

  /// Whether each class lies within one of `other`.
  [[nodiscard]] bool refines(const Partition& other) const {
    return crossed(other).count() == count();
  }

 private:
  std::vector<std::uint32_t> classes_;
  std::vector<std::uint32_t> sizes_;
};

}  // namespace permsea::io
