// Results to the Values of permsea/job.hpp.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "core/results.hpp"
#include "permsea/value.hpp"

namespace permsea::analyses {

/// get(row) for each of `rows`: a whole number, a real one, or text.
template <class Row, class Get>
[[nodiscard]] Value column_of(const std::vector<Row>& rows, Get get) {
  using Cell = decltype(get(rows.front()));
  using Real = std::conditional_t<std::is_arithmetic_v<Cell>, double, std::string>;
  std::vector<std::conditional_t<std::is_integral_v<Cell>, std::int64_t, Real>> cells;
  cells.reserve(rows.size());
  for (const Row& row : rows) cells.emplace_back(get(row));
  return {std::move(cells)};
}

/// For text that repeats. get(row) is a std::string_view that outlives the call.
template <class Row, class Get>
[[nodiscard]] Value::Labels labels_of(const std::vector<Row>& rows, Get get) {
  Value::Labels labels;
  labels.codes.reserve(rows.size());
  std::unordered_map<std::string_view, std::int32_t> codes;
  for (const Row& row : rows) {
    const auto [found, is_new] = codes.try_emplace(get(row), codes.size());
    if (is_new) labels.levels.emplace_back(found->first);
    labels.codes.push_back(found->second);
  }
  return labels;
}

/// A record of text.
[[nodiscard]] Value value_of(const Settings& settings);
/// The columns "level", "code", "subject" and "text".
[[nodiscard]] Value value_of(const std::vector<Notice>& notices);

}  // namespace permsea::analyses
