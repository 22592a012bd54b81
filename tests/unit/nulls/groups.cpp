#include <numeric>

#include "catch.hpp"
#include "nulls/common/groups.hpp"
#include "nulls/common/themes.hpp"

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

std::vector<int> groups_of(std::vector<SetResult> rows,
                           std::int32_t SetResult::*column = &SetResult::group) {
  for (std::uint32_t i = 0; i < rows.size(); ++i) rows[i].set = 10 + i;
  nulls::group_sets(rows);
  nulls::find_themes(rows);
  std::vector<int> groups;
  groups.reserve(rows.size());
  for (const auto& row : rows) groups.push_back(row.*column);
  return groups;
}

std::vector<int> themes_of(std::vector<SetResult> rows) {
  return groups_of(std::move(rows), &SetResult::theme);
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

TEST_CASE("a few groups make one theme only if they are clearly alike", "[groups]") {
  // Sharing 6 of 20 gives 0.238, and 5 of 20 gives 0.196.
  CHECK(themes_of({set_of(0, 20), set_of(14, 34)}) == std::vector{10, 10});
  CHECK(themes_of({set_of(0, 20), set_of(15, 35)}) == std::vector{10, 11});
  // The third has 0.238 with the second, but a mean of 0.119 with the first two.
  CHECK(themes_of({set_of(0, 20), set_of(13, 33), set_of(27, 47)}) == std::vector{10, 10, 12});
  // A member follows its group.
  CHECK(themes_of({set_of(0, 20), set_of(14, 34), set_of(15, 35)}) == std::vector{10, 10, 10});
  CHECK(themes_of({set_of(0, 20), set_of(14, 34, -0.5), set_of(0, 20, 0.5, 0.06)}) ==
        std::vector{10, 11, -1});
  CHECK(themes_of({}).empty());
}

TEST_CASE("over a thousand groups become a few dozen themes, unless they share no gene",
          "[groups]") {
  // Each of 40 families of sets has one gene in common, and none with another family.
  std::vector<SetResult> rows;
  std::vector<int> expected;
  for (std::uint32_t i = 0; i < 1200; ++i) {
    rows.push_back(set_of(100 + 20 * i, 119 + 20 * i));
    if (i < 1199) rows.back().leading_edge.push_back(i % 40);
    expected.push_back(int(10 + (i < 1199 ? i % 40 : i)));
  }
  CHECK(themes_of(rows) == expected);
}
