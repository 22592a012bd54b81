#include "engine/opencl/set_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/networks.hpp"

namespace permsea::engine {

SetLayout lay_out_sets(const Problem& problem, u32 keys, u32 pack, u32 team, u32 above) {
  std::vector<std::size_t> starts(problem.rows() + 1);
  std::vector<std::vector<u32>> rows_of_width(team + 1);
  for (u32 row = 0; row < problem.rows(); ++row) {
    const u32 size = problem.sizes[row];
    starts[row + 1] = starts[row] + size;
    if (size > above && size <= keys * team) rows_of_width[ceil_div(size, keys)].push_back(row);
  }

  SetLayout layout;
  // Members are spread evenly and dealt round, so that a team reads nearby genes at each step.
  const auto deal = [&](u32 row, u32 which, u32 first_item, u32 width) {
    const std::size_t pass = layout.widest.size() - 1;
    for (u32 i = 0; i < problem.sizes[row]; ++i) {
      const u32 slot = u64{i} * keys * width / problem.sizes[row];
      const u32 key = slot / width;
      u32& word =
          layout.members[((pass * keys / 4 + key / 4) * team + first_item + slot % width) * 4 +
                         key % 4];
      word ^= (problem.genes ^ problem.experiment.members[starts[row] + i]) << 16 * which;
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
          layout.members.resize(layout.places.size() * keys,
                                problem.genes * (pack == 2 ? 0x10001 : 1));
        }
        Place place = {{rows.back(), rows.back()}, 0, width};
        for (u32 which = 0; which < pack && !rows.empty(); ++which, rows.pop_back()) {
          place.row[which] = rows.back();
          deal(rows.back(), which, item, width);
        }
        for (; place.part < width; ++place.part)
          layout.places[layout.places.size() - team + item + place.part] = place;
      }
    }
    if (item == 0) return layout;
  }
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
