#include "analysis/identity.hpp"

#include "catch.hpp"

using namespace permsea;
using namespace permsea::analysis;

namespace {

std::string cause(const Identity& identity, const Settings& stored) {
  return mismatch(identity, stored).value_or(Mismatch()).cause;
}

}  // namespace

TEST_CASE("an option that is added later does not invalidate a stored run", "[identity]") {
  Identity identity = identity_of({}, {});
  Settings stored = stored_form(identity);
  stored.emplace_back("threads", "3");
  identity.choices.push_back({"new-flag", false, false});
  CHECK(cause(identity, stored).empty());
  identity.choices.back().value = true;
  CHECK(cause(identity, stored) == "was written with no `new_flag`, but this run has `new_flag`");
}

TEST_CASE("spelling out a default is the same run, and any other value is not", "[identity]") {
  const Settings stored = stored_form(identity_of({}, {}));
  Options options;
  options.collapse = Merge::absmax;
  options.null = "genes";
  options.strict = true;
  options.permutations = 20000;
  CHECK(cause(identity_of({}, options), stored).empty());
  options.weight = 1.0000000000000002;
  CHECK(cause(identity_of({}, options), stored) ==
        "was written with `weight=1`, but this run has `weight=1.0000000000000002`");
}

TEST_CASE("inputs count by their content and role, not by their names", "[identity]") {
  Study study;
  study.inputs = {{"sets", "a.gmt", "crc32:1"}, {"chip", "a.chip", "crc32:2"}};
  const Settings stored = stored_form(identity_of(study, {}));
  study.inputs[0].name = "moved.gmt";
  CHECK(cause(identity_of(study, {}), stored).empty());
  study.inputs.pop_back();
  CHECK(cause(identity_of(study, {}), stored) ==
        "was written for other `chip` input than this run has");
}
