#include <numeric>

#include "catch.hpp"
#include "nulls/common/groups.hpp"

using namespace permsea;

namespace {

// A set whose leading edge is the genes [first, end).
SetResult set_of(std::uint32_t first, std::uint32_t end, double es = 0.5, double padj = 0.01) {
  SetResult row;
  row.es = es;
  row.padj = padj;
  row.leading_edge.resize(end - first);
  std::iota(row.leading_edge.begin(), row.leading_edge.end(), first);
  return row;
}

std::vector<int> groups_of(std::vector<SetResult> rows) {
  for (std::uint32_t i = 0; i < rows.size(); ++i) rows[i].set = 10 + i;
  nulls::group_sets(rows);
  std::vector<int> groups;
  groups.reserve(rows.size());
  for (const auto& row : rows) groups.push_back(row.group);
  return groups;
}

}  // namespace

// The likenesses are by hand: (shared / union + shared / smaller) / 2.
TEST_CASE("a significant set joins the most alike representative of its sign", "[groups]") {
  // Sharing 10 of 20 gives 0.417, and 9 of 20 gives 0.370.
  CHECK(groups_of({set_of(0, 20), set_of(10, 30)}) == std::vector{10, 10});
  CHECK(groups_of({set_of(0, 20), set_of(11, 31)}) == std::vector{10, 11});
  // The third is like the second, which represents nothing.
  CHECK(groups_of({set_of(0, 20), set_of(10, 30), set_of(20, 40)}) == std::vector{10, 10, 12});
  // The third has 0.417 with the first and 0.619 with the second.
  CHECK(groups_of({set_of(0, 20), set_of(16, 36), set_of(10, 30)}) == std::vector{10, 11, 11});
  CHECK(groups_of({set_of(0, 20), set_of(0, 20, -0.5)}) == std::vector{10, 11});
  CHECK(groups_of({set_of(0, 20, 0.5, 0.05), set_of(0, 20, 0.5, 0.051)}) == std::vector{10, -1});
  CHECK(groups_of({set_of(0, 0), set_of(0, 0)}) == std::vector{10, 11});
}
