#include "io/run/journal.hpp"

#include <fstream>

#include "catch.hpp"
#include "scratch_files.hpp"

namespace permsea::test {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

struct Journals : Scratch {
  /// Returns the entries that a run finds, and then appends `more`.
  Texts resume(const Texts& more = {}, bool overwrite = false) {
    io::Journal journal(file.parent_path(), identity_of(request, {}), overwrite, notices);
    Texts found;
    journal.read([&](std::span<const std::uint8_t> entry) {
      found.emplace_back(entry.begin(), entry.end() - sizeof(std::uint32_t));
    });
    for (const std::string& text : more) {
      std::vector<std::uint8_t> entry(text.begin(), text.end());
      io::seal(entry);
      journal.append(entry);
    }
    return found;
  }

  fs::path file = fs::path(write("other", "")).replace_filename(io::journal_name);
  Request request = {"preranked"};
  Notices notices;
};

}  // namespace

TEST_CASE_METHOD(Journals, "a journal that is cut anywhere keeps its whole entries", "[journal]") {
  CHECK(resume({"one"}).empty());
  const auto after_one = fs::file_size(file);
  CHECK(resume({"two"}) == Texts{"one"});
  for (auto size = fs::file_size(file) - 1; size >= after_one; --size) {
    fs::resize_file(file, size);
    CHECK(resume({"two"}) == Texts{"one"});
    CHECK(resume() == Texts{"one", "two"});
  }
}

TEST_CASE_METHOD(Journals, "a damaged entry is dropped, with those after it", "[journal]") {
  resume({"one"});
  const auto after_one = std::streamoff(fs::file_size(file));
  resume({"two", "three"});
  std::fstream(file, std::ios::in | std::ios::out).seekp(after_one + GENERATE(0, 7, 9, 14)) << '?';
  CHECK(resume() == Texts{"one"});
  CHECK_THAT(notices.all().at(0).text, Catch::Contains("cut short or damaged"));
}

TEST_CASE_METHOD(Journals, "another run's journal is refused, or replaced if asked", "[journal]") {
  resume({"one"});
  request.options.seed = 2;
  CHECK_THROWS_WITH(resume(), Catch::Contains("`seed=1`"));
  CHECK(resume({"new"}, true).empty());
  CHECK(resume() == Texts{"new"});

  // It holds results and no counts, so a longer run starts again.
  request.options.permutations *= 2;
  CHECK(resume().empty());
}

}  // namespace permsea::test
