// One member, or one function, of each item of a range.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace permsea {

template <class Range, class Get>
[[nodiscard]] auto collect(const Range& items, Get get) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Get, decltype(*items.begin())>>> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(get, item));
  return values;
}

/// The `items` at `places`, in that order.
template <class Item, class Places>
[[nodiscard]] std::vector<Item> picked(const std::vector<Item>& items, const Places& places) {
  return collect(places, [&](std::size_t place) -> const Item& { return items[place]; });
}

}  // namespace permsea
