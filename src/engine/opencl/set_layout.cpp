#include "engine/opencl/set_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/networks.hpp"

namespace permsea::engine {

SetLayout lay_out_sets(const Problem& problem, std::span<const u32> members, u32 keys, u32 pack,
                       u32 team) {
  std::vector<std::size_t> starts(problem.rows() + 1);
  std::vector<std::vector<u32>> rows_of_width(team + 1);
  for (u32 row = 0; row < problem.rows(); ++row) {
    const u32 size = problem.sizes[row];
    starts[row + 1] = starts[row] + size;
    if (size <= keys * team) rows_of_width[ceil_div(size, keys)].push_back(row);
  }

  SetLayout layout;
  // Members are spread evenly and dealt round, so that a team reads nearby genes at each step.
  const auto deal = [&](u32 row, u32 which, u32 first_item, u32 width) {
    const std::size_t pass = layout.widest.size() - 1;
    const u64 size = problem.sizes[row];
    for (u32 slot = 0, dealt = 0; slot < keys * width; ++slot) {
      const bool padding = dealt * u64{keys} * width / size != slot;
      const u32 gene = padding ? problem.genes + slot - dealt : members[starts[row] + dealt++];
      const u32 key = slot / width;
      const std::size_t item = (pass * keys / 4 + key / 4) * team + first_item + slot % width;
      layout.members[item * 4 + key % 4] |= gene << 16 * which;
    }
  };
  for (;;) {
    u32 item = 0;
    for (u32 width = team; width > 0; --width) {
      for (auto& rows = rows_of_width[width]; !rows.empty() && item + width <= team;
           item += width) {
        if (item == 0) {
          layout.widest.push_back(width);
          layout.places.resize(layout.places.size() + team);
          layout.members.resize(layout.places.size() * keys);
        }
        Place place = {{}, 0, width};
        for (u32 which = 0; which < pack; ++which) {
          place.row[which] = rows.empty() ? place.row[0] : rows.back();
          if (!rows.empty()) rows.pop_back();
          deal(place.row[which], which, item, width);
        }
        for (; place.part < width; ++place.part)
          layout.places[layout.places.size() - team + item + place.part] = place;
      }
    }
    if (item == 0) return layout;
  }
}

LargeSetLayout lay_out_large_sets(const Problem& problem, std::span<const u32> members, u32 above) {
  LargeSetLayout layout;
  for (u32 row = 0; row < problem.rows(); ++row) {
    const auto own = members.first(problem.sizes[row]);
    members = members.subspan(own.size());
    if (own.size() <= above) continue;
    layout.members.insert(layout.members.end(), own.begin(), own.end());
    layout.offsets.push_back(layout.members.size());
    layout.rows.push_back(row);
  }
  return layout;
}

RowsByGene::RowsByGene(const Problem& problem, std::span<const u32> members, u32 genes)
    : offsets(std::size_t{ceil_div(problem.rows(), swept_together)} * genes + 1),
      rows(members.size()) {
  const auto each_member = [&](auto visit) {
    const u32* member = members.data();
    for (u32 row = 0; row < problem.rows(); ++row) {
      const std::size_t first = std::size_t{row / swept_together} * genes;
      for (u32 i = 0; i < problem.sizes[row]; ++i) visit(first + *member++, row % swept_together);
    }
  };
  each_member([&](std::size_t list, u16) { ++offsets[list + 1]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<u32> next = offsets;
  each_member([&](std::size_t list, u16 row) { rows[next[list]++] = row; });
}

std::string sorting_network(u32 keys) {
  std::string calls;
  sorting_steps(keys, [&](u32 i, u32 j) { calls += fmt::format("ORDER({},{})", i, j); });
  return calls;
}

std::string merging_network(u32 keys) {
  std::string calls;
  merging_steps(keys, [&](u32 i, u32 j) { calls += fmt::format("ORDER({},{})", i, j); });
  return calls;
}

}  // namespace permsea::engine
