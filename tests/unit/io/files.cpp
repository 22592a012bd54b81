#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "catch.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/record/writer.hpp"
#include "io/run/checkpoint.hpp"
#include "io/run/folder.hpp"
#include "permsea/error.hpp"

using namespace permsea;
using namespace permsea::io;
namespace fs = std::filesystem;

namespace {

struct Scratch {
  fs::path path = fs::temp_directory_path() / ("permsea-output-" + std::to_string(::getpid()));
  Scratch() { fs::create_directories(path); }
  ~Scratch() { fs::remove_all(path); }

  [[nodiscard]] std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator(path)) found.insert(entry.path().filename());
    return found;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path / name, std::ios::binary).rdbuf();
    return text.str();
  }
  void write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name, std::ios::binary) << text;
  }
};

// While it lives, no file can grow beyond `bytes`.
struct FullDisk {
  rlimit before = {};
  explicit FullDisk(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit limit = {bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() { setrlimit(RLIMIT_FSIZE, &before); }
};

std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Study study_of(std::size_t contrasts) {
  Study study;
  study.genes = {"-A", "B", "C", "D"};
  study.sets = {{"=SUM(A1)", "low\tend", "tiny"},
                {"", "", ""},
                {"one", "+two", "one"},
                {2, 3, 1},
                {0, 2, 4, 5},
                {}};
  study.sets.members = {0, 1, 2, 3, 1};
  study.tested_sets = {0, 1};
  study.contrasts.resize(contrasts);
  for (std::size_t i = 0; i < contrasts; ++i) study.contrasts[i].name = "c" + std::to_string(i);
  return study;
}

// Every other contrast leaves out the second set.
ContrastResult result_of(std::uint32_t contrast) {
  ContrastResult result;
  result.contrast = contrast;
  result.ranked_genes = {0, 1, 2, 3};
  result.ranked_scores = {2, 1, -1, -2};
  result.rows.resize(2 - contrast % 2);
  SetResult& top = result.rows.front();
  top.size = 2;
  top.es = 2.0 / 3;
  top.nes = 1.5 + contrast;
  top.pval = 1.25e-12;
  top.log10_pval = -11.9;
  top.pval_method = PvalMethod::sampled;
  top.padj = 0.01;
  top.n_same_sign = 5'000'000'000;
  top.leading_edge = {0, 1};
  top.theme = top.group = 0;
  if (result.rows.size() == 2) {
    result.rows[1].set = 1;
    result.rows[1].es = -0.0;
    result.rows[1].nes = std::nan("");
    result.rows[1].null_row = 1;
  }
  result.left_out = {{2, 1, LeftOut::too_small}};
  result.scale = Scale::t;
  result.rows[0].pval_robust = 0.001;
  result.rows[0].padj_robust = 0.002;
  result.bins = 2048;
  result.histogram.assign(2 * std::size_t{result.bins}, contrast + 1);
  return result;
}

const Settings settings = {{"seed", "11"}, {"sets", "a.gmt"}, {"sets", "b.gmt"}, {"chip", ""}};

void write_results(const fs::path& folder, std::uint32_t contrasts, unsigned threads = 2) {
  const Study study = study_of(contrasts);
  const Options options;
  ResultWriter writer(folder, study, options, threads);
  std::vector<ContrastResult> batch;
  for (std::uint32_t contrast = 0; contrast < contrasts; ++contrast) {
    batch.push_back(result_of(contrast));
    if (batch.size() == 32 || contrast + 1 == contrasts) writer.add(std::exchange(batch, {}));
  }
  writer.finish([] { return RunRecord{"permsea", settings, {RankRecord{}}, {}}; });
}

}  // namespace

TEST_CASE("the tables have 9 digits, NA for undefined, and no formulas", "[output]") {
  const Scratch folder;
  write_results(folder.path, 2);
  CHECK(folder.read("results.tsv") ==
        "contrast\tset\tsize\tes\tnes\tpval\tpval_log2err\tpadj\tfdr\tfwer\tn_extreme\t"
        "n_same_sign\trank_at_max\tleading_edge\tlog10_pval\tpval_method\tgroup\tnes_note\t"
        "collection\ttheme\tpval_robust\tpadj_robust\n"
        "c0\t'=SUM(A1)\t2\t0.666666667\t1.5\t1.25e-12\t0\t0.01\t1\t1\t0\t5000000000\t0\t'-A,B\t"
        "-11.9\tsampled\t'=SUM(A1)\tNA\tone\t'=SUM(A1)\t0.001\t0.002\n"
        "c0\tlow end\t0\t0\tNA\t1\t0\t1\t1\t1\t0\t0\t0\t\t0\tcounted\tNA\t"
        "no null score has the sign of es\t'+two\tNA\tNA\tNA\n"
        "c1\t'=SUM(A1)\t2\t0.666666667\t2.5\t1.25e-12\t0\t0.01\t1\t1\t0\t5000000000\t0\t'-A,B\t"
        "-11.9\tsampled\t'=SUM(A1)\tNA\tone\t'=SUM(A1)\t0.001\t0.002\n");
  CHECK(folder.read("nes.tsv") == "set\tc0\tc1\n'=SUM(A1)\t1.5\t2.5\nlow end\tNA\tNA\n");
  CHECK(folder.read("padj.tsv") == "set\tc0\tc1\n'=SUM(A1)\t0.01\t0.01\nlow end\t1\tNA\n");

  const H5Reader file(folder.path / "results.h5", 1, "");
  CHECK(file.text("/results/set") == std::vector<std::string>{"=SUM(A1)", "low\tend", "=SUM(A1)"});
  CHECK(file.text("/results/leading_edge") == std::vector<std::string>{"-A,B", "", "-A,B"});
  CHECK(file.numbers<std::uint32_t>("/results/null_row") == std::vector<std::uint32_t>{0, 1, 2});
  CHECK(settings_of_results(folder.path) == settings);
}

TEST_CASE("a screen's histograms are merged to 128 bins and lose no count", "[output]") {
  const Scratch folder;
  write_results(folder.path, 700);  // Several chunks, and a part of one.
  const H5Reader file(folder.path / "results.h5", 1, "");
  std::vector<std::uint64_t> expected;
  for (std::uint64_t i = 1; i <= 700; ++i) expected.insert(expected.end(), 2 * 128, 16 * i);
  CHECK((file.numbers<std::uint64_t>("/null/histogram") == expected));
  CHECK(file.rows("/null/edges") == 129);
  CHECK(file.text("/results/contrast").back() == "c699");
}

TEST_CASE("a full disk gives one clear error and leaves the earlier files whole", "[output]") {
  const Scratch folder;
  write_results(folder.path, 1);
  save_checkpoint(folder.path / "checkpoint.h5", {settings}, {}, 1);
  const auto names = folder.names();
  const auto contents = [&] {
    std::string all;
    for (const auto& name : names) all += folder.read(name);
    return all;
  };
  const auto before = contents();
  for (const rlim_t room : {0, 100, 3000, 20000, 40000}) {
    std::array<std::string, 2> messages;
    {
      const FullDisk full(room);
      messages[0] = message_of([&] { write_results(folder.path, 40); });
      messages[1] = message_of([&] {
        std::vector<ContrastState> states(1);
        for (u64 i = 0; i < 99999; ++i) states[0].tally.histogram.push_back(i * i * i);
        save_checkpoint(folder.path / "checkpoint.h5", {}, states, 1);
      });
    }
    for (const auto& message : messages) {
      INFO(room << ": " << message);
      CHECK(message.find("File too large\n  Free some space") != std::string::npos);
    }
    CHECK(folder.names() == names);
    CHECK((contents() == before));
  }
}

TEST_CASE("a folder has one holder, who clears up after a killed job", "[folder]") {
  const Scratch folder;
  folder.write(".permsea-lock", "");
  folder.write(".results.h5.123.permsea-tmp", "half");
  folder.write("notes.txt", "mine");
  {
    const FolderLock held(folder.path);
    CHECK(message_of([&] { FolderLock{folder.path}; }).find("in use") != std::string::npos);
    const FolderLock unused(folder.path / "new");
  }
  CHECK(folder.names() == std::set<std::string>{"notes.txt"});
  CHECK_THROWS_AS(FolderLock(folder.path / "notes.txt" / "run"), InputError);
}
