// A dataset holds the contrasts' values end to end. For a list, a dataset of the same name under
// /lengths says how many belong to each contrast.
#include "io/run/state_datasets.hpp"

#include <algorithm>
#include <functional>

namespace permsea::io {
namespace {

// Functions from a struct to a reference to its member, or to a member of that.
auto member(auto field) { return std::mem_fn(field); }
auto member(auto outer, auto inner) {
  return [=](auto& item) -> auto& { return (item.*outer).*inner; };
}

/// Calls visit(path, get) for each number of a state. get(state) is a reference to it.
void for_each_number(const auto& visit) {
  visit("/permutations", member(&ContrastState::permutations));
  visit("/exhaustive", member(&ContrastState::exhaustive));
  visit("/pilot", member(&ContrastState::pilot));
  visit("/tally/permutations", member(&ContrastState::tally, &Tally::permutations));
}

/// Likewise for each list. Its items are stored whole, or as the named parts that follow.
void for_each_list(const auto& visit) {
  const auto part = [](const char* name, auto... path) { return std::pair(name, member(path...)); };
  const auto whole = std::pair("", std::identity());
  const auto begin = part("/begin", &Range::begin);
  const auto end = part("/end", &Range::end);
  visit("/scales", member(&ContrastState::scales), whole);
  visit("/cuts", member(&ContrastState::cuts), whole);
  visit("/to_do", member(&ContrastState::to_do), begin, end);
  visit("/tally/histogram", member(&ContrastState::tally, &Tally::histogram), whole);
  visit("/tally/between", member(&ContrastState::tally, &Tally::between), whole);
  visit("/tally/sums", member(&ContrastState::tally, &Tally::sums), whole);
  visit("/tally/highest", member(&ContrastState::tally, &Tally::highest), whole);
  visit("/tally/lowest", member(&ContrastState::tally, &Tally::lowest), whole);
  visit("/tally/shares", member(&ContrastState::tally, &Tally::shares), whole);
  visit("/tally/kept", member(&ContrastState::tally, &Tally::kept), whole);
  visit("/estimates", member(&ContrastState::estimates),
        part("/size", &TailEstimate::query, &TailQuery::size),
        part("/score", &TailEstimate::query, &TailQuery::score), part("/kind", &TailEstimate::kind),
        part("/log_p", &TailEstimate::log_p), part("/error", &TailEstimate::error));
  visit("/stage_counts", member(&ContrastState::stage_counts), part("/stage", &StageCount::stage),
        part("/row", &StageCount::row), part("/draws", &StageCount::counts, &Extremes::draws),
        part("/extreme", &StageCount::counts, &Extremes::extreme),
        part("/same_sign", &StageCount::counts, &Extremes::same_sign));
  visit("/stage_to_do", member(&ContrastState::stage_to_do), begin, end);
}

template <class Get, class Item>
using ValueOf = std::remove_cvref_t<std::invoke_result_t<Get, Item&>>;

/// Signed and real numbers keep their type, and everything else is read as a count.
template <class Value>
using ReadAs = std::conditional_t<std::is_signed_v<Value>, Value, u64>;

template <class Item>
using Lists = std::vector<std::span<const Item>>;

template <class Stored, class Item, class Get>
void write_as(H5Writer& file, const std::string& path, const Lists<Item>& lists, Get get) {
  for (const std::span<const Item> list : lists) {
    std::vector<Stored> values(list.size());
    std::transform(list.begin(), list.end(), values.begin(),
                   [&](const Item& item) { return static_cast<Stored>(get(item)); });
    file.append(path, values);
  }
  file.flush();
}

template <class Item, class Get>
void write_column(H5Writer& file, const std::string& path, const Lists<Item>& lists, Get get) {
  using Value = ValueOf<Get, Item>;
  if constexpr (std::is_same_v<Value, u128>) {
    write_as<u64>(file, path + "/low", lists, get);
    write_as<u64>(file, path + "/high", lists, [&](const Item& item) { return get(item) >> 64; });
  } else if constexpr (std::is_signed_v<Value>) {
    write_as<Value>(file, path, lists, get);
  } else {
    // Histograms are most of a checkpoint, and their counts mostly fit a byte.
    u64 bits = 0;
    for (const std::span<const Item> list : lists) {
      for (const Item& item : list) bits |= static_cast<u64>(get(item));
    }
    if (bits <= UINT8_MAX) return write_as<std::uint8_t>(file, path, lists, get);
    if (bits <= UINT32_MAX) return write_as<u32>(file, path, lists, get);
    write_as<u64>(file, path, lists, get);
  }
}

/// Fills `items` from the rows that start at `first`.
template <class Item, class Get>
void read_column(const H5Reader& file, const std::string& path, std::size_t first,
                 std::vector<Item>& items, Get get) {
  using Value = ValueOf<Get, Item>;
  const RowRange rows = {first, items.size()};
  if constexpr (std::is_same_v<Value, u128>) {
    const auto low = file.numbers<u64>(path + "/low", rows);
    const auto high = file.numbers<u64>(path + "/high", rows);
    for (std::size_t i = 0; i < items.size(); ++i) get(items[i]) = u128{high[i]} << 64 | low[i];
  } else {
    const auto values = file.numbers<ReadAs<Value>>(path, rows);
    for (std::size_t i = 0; i < items.size(); ++i) get(items[i]) = static_cast<Value>(values[i]);
  }
}

}  // namespace

void write_states(H5Writer& file, std::span<const ContrastState> states) {
  for_each_number([&](const std::string& path, auto get) {
    write_column(file, path, Lists<ContrastState>{states}, get);
  });
  for_each_list([&](const std::string& path, auto get, auto... parts) {
    Lists<typename ValueOf<decltype(get), ContrastState>::value_type> lists;
    std::vector<u64> lengths;
    for (const ContrastState& state : states)
      lengths.push_back(lists.emplace_back(get(state)).size());
    file.append("/lengths" + path, lengths);
    (write_column(file, path + parts.first, lists, parts.second), ...);
  });
}

std::vector<ContrastState> read_states(const H5Reader& file) {
  std::vector<ContrastState> states(file.rows("/permutations"));
  for_each_number(
      [&](const std::string& path, auto get) { read_column(file, path, 0, states, get); });
  for_each_list([&](const std::string& path, auto get, auto... parts) {
    if (path.starts_with("/stage_") && !file.has("/lengths" + path)) return;  // Format 2.
    const auto lengths = file.numbers<u64>("/lengths" + path, RowRange{0, states.size()});
    std::size_t first = 0;
    for (std::size_t i = 0; i < states.size(); first += lengths[i++]) {
      get(states[i]).resize(lengths[i]);
      (read_column(file, path + parts.first, first, get(states[i]), parts.second), ...);
    }
  });
  return states;
}

}  // namespace permsea::io
