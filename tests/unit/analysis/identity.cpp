#include "options/identity.hpp"

#include "catch.hpp"

using namespace permsea;

namespace {

std::string cause(const Identity& identity, const Settings& stored) {
  return mismatch(identity, stored).value_or(Mismatch()).cause;
}

Identity identity_with(const char* analysis, const Arguments& arguments) {
  Request request = {analysis};
  options_of(request).set(arguments);
  return identity_of(request, {});
}

}  // namespace

TEST_CASE("an option that is added later does not invalidate a stored run", "[identity]") {
  Identity identity = identity_with("preranked", {});
  Settings stored = stored_form(identity);
  stored.emplace_back("threads", "3");
  identity.settings.push_back({"new-flag", "false", "false"});
  CHECK(cause(identity, stored).empty());
  identity.settings.back().value = "true";
  CHECK(cause(identity, stored) == "was written with no `new_flag`, but this run has `new_flag`");
}

TEST_CASE("spelling out a default is the same run, and any other value is not", "[identity]") {
  const Settings stored = stored_form(identity_with("preranked", {}));
  const Arguments harmless = {
      {"weight", {"1.0"}}, {"strict", {"true"}}, {"threads", {"2"}}, {"permutations", {"2e4"}}};
  CHECK(cause(identity_with("preranked", harmless), stored).empty());
  CHECK(cause(identity_with("preranked", {{"weight", {"1.0000000000000002"}}}), stored) ==
        "was written with `weight=1`, but this run has `weight=1.0000000000000002`");
  CHECK(cause(identity_with("overlap", {}), stored) ==
        "was written with the subcommand preranked, but this run has the subcommand overlap");
}

TEST_CASE("another adjustment keeps a model's counts, but is not the same run", "[identity]") {
  const Settings stored = stored_form(identity_with("model", {}));
  const Identity adjusted = identity_with("model", {{"adjust", {"collection"}}});
  CHECK(cause(adjusted, stored).empty());
  CHECK_FALSE(is_same_run(adjusted, stored));
  CHECK(is_same_run(identity_with("model", {}), stored));
}

TEST_CASE("inputs count by their content and role, not by their names", "[identity]") {
  std::vector<InputFile> inputs = {{"sets", "a.gmt", "crc32:1"}, {"chip", "a.chip", "crc32:2"}};
  const Settings stored = stored_form(identity_of({"preranked"}, inputs));
  inputs[0].name = "moved.gmt";
  CHECK(cause(identity_of({"preranked"}, inputs), stored).empty());
  inputs.pop_back();
  CHECK(cause(identity_of({"preranked"}, inputs), stored) ==
        "was written for other `chip` input than this run has");
}
