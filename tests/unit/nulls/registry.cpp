// Choosing a null by its name.

#include "catch.hpp"
#include "nulls/null.hpp"
#include "permsea/error.hpp"

using namespace permsea;

TEST_CASE("each kind of analysis has its usual null, and refuses one that does not serve it",
          "[nulls]") {
  CHECK(nulls::null_named("", Mode::preranked).name() == "genes");
  CHECK(nulls::null_named("", Mode::phenotype).name() == "labels");
  CHECK(nulls::null_named("labels", Mode::phenotype).shuffles_labels());
  CHECK_FALSE(nulls::null_named("genes", Mode::phenotype).shuffles_labels());
  CHECK_THROWS_AS(nulls::null_named("labels", Mode::preranked), InputError);
  CHECK_THROWS_WITH(nulls::null_named("sets", Mode::phenotype),
                    "`null`: phenotype has no null called \"sets\"\n  Use labels or genes.");
}
