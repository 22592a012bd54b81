// What a caller can say of a design that a sample sheet cannot.
#include "catch.hpp"
#include "example_data.hpp"

namespace permsea::test {
namespace {

TEST_CASE("the order of levels, or a design matrix, sets a contrast's direction", "[library]") {
  const ExampleData data({.genes = 300, .sets = 12, .samples = 8, .max_size = 40, .planted = 2});
  Options options;
  options.permutations = 100;
  const std::vector<double> ones(8, 1);
  const std::vector<double> in_a = {1, 1, 1, 1, 0, 0, 0, 0};
  const std::vector<SampleColumn> columns = {{"mean", ones}, {"A", in_a}};
  const Results by_matrix = model(data.table(), DesignMatrix{columns}, data.sets, options);

  options.design = "~ class";
  std::vector<std::string> levels = {"B", "A"};
  const std::vector<SampleColumn> sheet = {{"class", data.classes, levels}};
  const Results by_levels = model(data.table(), sheet, data.sets, options);
  CHECK(by_levels.contrasts.at(0).scores == by_matrix.contrasts.at(0).scores);
  CHECK(by_levels.contrasts[0].ranking.front() ==
        model(data.table(), data.sheet(), data.sets, options).contrasts.at(0).ranking.back());

  levels[1] = "C";
  CHECK_THROWS_AS(model(data.table(), sheet, data.sets, options), InputError);
}

TEST_CASE("results hold each set's members as they were matched", "[library]") {
  const std::vector<std::string> genes = {"d", "c", "B", "a"};
  const std::vector<std::string> lists = {"list"};
  const std::vector<double> scores = {2, 1, -1, -2};
  const std::vector<GeneSet> sets = {{"set", {"d", "b", "absent"}}};
  Options options;
  options.min_size = 1;
  const Results results = preranked({genes, lists, {scores}}, sets, options);
  CHECK(results.genes == std::vector<std::string>{"B", "a", "c", "d"});
  CHECK(results.sets.at(0).members == std::vector<std::uint32_t>{0, 3});
}

}  // namespace
}  // namespace permsea::test
