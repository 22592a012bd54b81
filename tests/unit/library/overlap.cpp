// permsea::overlap, used as a caller would.
#include "permsea/overlap.hpp"

#include "catch.hpp"

namespace permsea::test {
namespace {

const std::vector<std::string> ten = {"A", "B", "C", "D", "E", "F", "G", "H", "I", "J"};
const std::vector<GeneSet> two_sets = {{"last", {"I", "J"}, "one"},
                                       {"first", {"A", "B", "C", "D"}, "other"}};
const std::vector<GeneList> chosen = {{"mine", {"F", "d", "A", "A", "Z"}}};

}  // namespace

TEST_CASE("a list in memory has the overlaps of a hand calculation", "[overlap]") {
  // Of the 120 ways to draw 3 of 10 genes, 36 have two of a set of 4, and 4 have three.
  const Overlaps found = overlap(chosen, {ten}, two_sets, {.min_size = 1});
  CHECK(found.background == 10);
  const TestedList& list = found.lists.at(0);
  CHECK(list.size == 3);
  CHECK(list.outside == std::vector<std::string>{"Z"});
  const SetOverlap& best = list.sets.at(0);
  CHECK(best.set == "first");
  CHECK(best.collection == "other");
  CHECK(best.genes == std::vector<std::string>{"A", "D"});
  CHECK(best.odds_ratio == 5);
  CHECK(best.pval == Approx(40.0 / 120));
  CHECK(best.padj == Approx(80.0 / 120));

  const OverlapOptions apart = {.min_size = 1, .adjust = Adjust::collection};
  CHECK(overlap(chosen, {ten}, two_sets, apart).lists[0].sets[0].padj == best.pval);
}

TEST_CASE("overlaps that cannot be tested are refused, and a call can be cancelled", "[overlap]") {
  CHECK_THROWS_AS(overlap(chosen, {ten}, two_sets), InputError);
  CHECK_THROWS_AS(overlap({}, {ten}, two_sets, {.min_size = 1}), InputError);
  CHECK_THROWS_AS(overlap(chosen, {}, two_sets, {.min_size = 1}), InputError);
  CHECK_THROWS_AS(overlap(chosen, {ten, ten}, two_sets, {.min_size = 1}), InputError);
  const std::atomic<bool> cancel = true;
  CHECK_THROWS_AS(overlap(chosen, {ten}, two_sets, {.min_size = 1}, {.cancel = &cancel}),
                  Cancelled);
}

}  // namespace permsea::test
