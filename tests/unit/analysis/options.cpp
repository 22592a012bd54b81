#include <set>

#include "catch.hpp"
#include "options/request.hpp"

using namespace permsea;

TEST_CASE("every option has one row, and takes back what it shows", "[options]") {
  const std::string analysis = GENERATE("model", "preranked", "phenotype", "score", "overlap");
  Request request = {analysis};
  const OptionTable table = options_of(request);
  std::set<std::string> names;
  for (const Option& row : table.rows()) {
    INFO(analysis << " --" << row.name);
    CHECK(names.insert(row.name).second);
    for (const std::string& choice : row.choices) {
      row.set({choice});
      CHECK(row.text() == choice);
    }
  }
  Request copy = {analysis};
  options_of(copy).set(table.arguments());
  CHECK(options_of(copy).arguments() == table.arguments());
}

TEST_CASE("arguments are spelled as in Python and R, and checked", "[options]") {
  Request request = {"preranked"};
  const OptionTable table = options_of(request);
  table.set({{"min_size", {"2e1"}}, {"refine", {"false"}}, {"seed", {"18446744073709551615"}}});
  CHECK(request.options.min_size == 20);
  CHECK_FALSE(request.options.refine);
  CHECK(request.options.seed == UINT64_MAX);

  using Catch::StartsWith;
  CHECK_THROWS_WITH(table.set({{"min_size", {"2.5"}}}), StartsWith("`min_size=2.5` is not"));
  CHECK_THROWS_WITH(table.set({{"weight", {"nan"}}}), StartsWith("`weight=nan` is not"));
  CHECK_THROWS_WITH(table.set({{"seed", {"1", "2"}}}), StartsWith("`seed=1, 2` is not"));
  CHECK_THROWS_WITH(table.set({{"match", {"close"}}}), Catch::EndsWith("loose, exact."));
  CHECK_THROWS_WITH(table.set({{"design", {"~ a"}}}), StartsWith("`design` is no option"));
  request.options.max_size = 19;
  CHECK_THROWS_WITH(require_valid(request), StartsWith("`min_size=20` is above `max_size=19`"));
}

TEST_CASE("options are respelled as flags, and back from a stored message", "[options]") {
  CHECK(permsea::with_flags("Lower `min_size`, or pass `metric=diff`.") ==
        "Lower --min-size, or pass --metric diff.");
  CHECK(permsea::without_flags("Lower --min-size, or pass --metric diff.") ==
        "Lower `min_size`, or pass `metric` diff.");
  for (const char* kept : {"Run `permsea download go --species human`.", "sample a--b -- is odd"}) {
    CHECK(permsea::with_flags(kept) == kept);
    CHECK(permsea::without_flags(kept) == kept);
  }
}
