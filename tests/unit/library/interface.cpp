// The public interface, used as a caller would.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "catch.hpp"
#include "example_data.hpp"
#include "scratch_files.hpp"

namespace permsea::test {
namespace {

Options brief() {
  Options options;
  options.permutations = 300;
  return options;
}

ExampleData small(std::uint32_t genes = 300) {
  return ExampleData({.genes = genes, .sets = 12, .samples = 20, .max_size = 40, .planted = 2});
}

std::vector<double> numbers_of(const Results& results) {
  std::vector<double> numbers;
  for (const TestedContrast& contrast : results.contrasts) {
    numbers.insert(numbers.end(), contrast.scores.begin(), contrast.scores.end());
    for (const TestedSet& row : contrast.sets)
      numbers.insert(numbers.end(), {row.es, row.nes, row.pval, row.padj, row.fdr, row.fwer});
  }
  return with_gaps(numbers);
}

std::vector<double> compare(const ExampleData& data, const GeneTable& table,
                            const Control& control = {}) {
  return numbers_of(phenotype(table, data.sheet(), data.sets, brief(), control));
}

/// One matrix in the layouts that callers have.
template <class Value, class Index>
struct Stored {
  std::vector<Value> dense, nonzero;
  std::vector<Index> offsets = {0}, indices;

  Stored(const ExampleData& data, Order order) {
    const bool by_rows = order == Order::row_major;
    const std::size_t width = data.samples.size();
    for (std::size_t line = 0; line < (by_rows ? data.genes.size() : width); ++line) {
      for (std::size_t i = 0; i < (by_rows ? width : data.genes.size()); ++i) {
        dense.push_back(data.values[by_rows ? line * width + i : i * width + line]);
        if (dense.back() == 0) continue;
        nonzero.push_back(dense.back());
        indices.push_back(i);
      }
      offsets.push_back(nonzero.size());
    }
  }
};

}  // namespace

TEST_CASE("a list in memory gets the score worked out by hand", "[library]") {
  const Names genes = {"d", "a", "c", "b", "e"};
  const std::vector<float> scores = {-1, 4, 1, 2, -3};
  const Names lists = {"mine"};
  const std::vector<GeneSet> sets = {{"S", {"a", "c", "absent"}}, {"tiny", {"b"}}};
  Options options;
  options.min_size = 2;
  options.keep_null = 5;
  const Results results = preranked({genes, lists, {scores}}, sets, options);

  // The walk is +4/5 at a, -1/3 at b and +1/5 at c. Of the ten pairs, {a, b} and {a, d} tie or beat
  // its peak.
  const TestedContrast& contrast = results.contrasts.at(0);
  REQUIRE(contrast.sets.size() == 1);
  CHECK(contrast.name == "mine");
  CHECK(contrast.sets[0].es == 0.8);
  CHECK(contrast.sets[0].leading_edge == Names{"a"});
  CHECK(std::abs(double(contrast.sets[0].n_extreme) - 3000) < 200);
  CHECK(contrast.sets[0].null_scores.size() == 5);
  CHECK(results.genes[contrast.ranking.back()] == "e");
  const auto notice = std::ranges::find(results.notices, "sets-left-out", &Notice::code);
  REQUIRE(notice != results.notices.end());
  CHECK(notice->level == Notice::Level::note);
}

TEST_CASE("a model's fold change is the difference of its groups' means", "[library]") {
  const ExampleData data = small();
  Options options = brief();
  options.design = "~ class";
  const Results results = model(data.table(), data.sheet(), data.sets, options);
  const TestedContrast& contrast = results.contrasts.at(0);
  CHECK(contrast.name == "B_vs_A");
  CHECK(contrast.sets.size() == data.sets.size());
  const double* const top = &data.values[contrast.ranking.at(0) * data.samples.size()];
  double difference = 0;
  for (int i = 0; i < 10; ++i) difference += (top[10 + i] - top[i]) / 10;
  CHECK(contrast.log_fold_changes.at(0) == Approx(difference));
}

TEST_CASE("float or double, either order, dense or sparse, all give the same bits", "[library]") {
  ExampleData data = small();
  for (double& value : data.values) value = std::max(std::round(value * 16) / 16 - 7, 0.0);
  const std::vector<double> expected = compare(data, data.table());
  const auto as_lists = [&](const MatrixView& matrix) {
    Options options = brief();
    options.refine = false;
    return numbers_of(preranked({data.genes, data.samples, matrix}, data.sets, options));
  };
  const std::vector<double> expected_lists = as_lists({data.values});
  const Order order = GENERATE(Order::row_major, Order::column_major);
  const Stored<float, std::int32_t> narrow(data, order);
  const Stored<double, std::int64_t> wide(data, order);
  REQUIRE(narrow.nonzero.size() < narrow.dense.size());
  for (const MatrixView& matrix :
       {MatrixView{narrow.dense, order}, MatrixView{wide.dense, order},
        MatrixView{narrow.nonzero, order, narrow.offsets, narrow.indices},
        MatrixView{wide.nonzero, order, wide.offsets, wide.indices}}) {
    CHECK((compare(data, {data.genes, data.samples, matrix}) == expected));
    CHECK((as_lists(matrix) == expected_lists));
  }
}

TEST_CASE("views that do not fit, and bad options, are refused in the caller's terms",
          "[library]") {
  const ExampleData data = small();
  Stored<double, std::int32_t> sparse(data, Order::row_major);
  const auto refusal_of = [&](const MatrixView& matrix) {
    return refusal([&] { compare(data, {data.genes, data.samples, matrix}); });
  };
  CHECK_SAYS(refusal_of({std::span(data.values).subspan(1)}), "5,999 values do not fill 300 rows");
  CHECK_SAYS(refusal_of({sparse.nonzero, Order::column_major, sparse.offsets, sparse.indices}),
             "offsets");
  sparse.indices.back() = GENERATE(-1, 20);
  CHECK_SAYS(refusal_of({sparse.nonzero, Order::row_major, sparse.offsets, sparse.indices}),
             "out of range");
  Options options;
  options.max_size = 3;
  CHECK_SAYS(refusal([&] { (void)preranked(data.table(), data.sets, options); }),
             "`min_size=15` is above `max_size=3`");
  CHECK_THROWS_AS(compare(data, data.table(), {{"abacus", 1}}), InputError);
}

TEST_CASE("different studies on two threads at once give what each gives alone", "[library]") {
  const Control control = {{GENERATE("cpu", "opencl"), 2}};
  const ExampleData first = small(300);
  const ExampleData second = small(320);
  const auto expected = std::pair(compare(first, first.table()), compare(second, second.table()));
  for (int call = 0; call < 3; ++call) {
    auto other =
        std::async(std::launch::async, [&] { return compare(second, second.table(), control); });
    CHECK((compare(first, first.table(), control) == expected.first));
    CHECK((other.get() == expected.second));
  }
}

TEST_CASE("progress arrives on the caller's thread, and an endless run can be cancelled",
          "[library]") {
  const ExampleData data({.genes = 300, .sets = 12, .samples = 60, .max_size = 40});
  const std::vector<double> expected = compare(data, data.table());
  std::atomic<bool> cancel = false;
  std::vector<Progress> seen;
  const auto follow = [&, caller = std::this_thread::get_id()](const Progress& progress) {
    CHECK(std::this_thread::get_id() == caller);
    seen.push_back(progress);
    cancel = progress.stage == Progress::Stage::permutations && progress.done > 0;
  };
  Options options;
  options.permutations = 1'000'000'000'000;
  CHECK_THROWS_AS(
      phenotype(data.table(), data.sheet(), data.sets, options, {{"cpu", 2}, follow, &cancel}),
      Cancelled);
  CHECK((seen.front().stage == Progress::Stage::pilot && seen.front().total == 10000));
  CHECK((seen.back().done > 0 && seen.back().total == 1e12));

  const Control throwing = {{},
                            [](const Progress&) { throw std::range_error("the caller's own"); }};
  CHECK_THROWS_AS(compare(data, data.table(), throwing), std::range_error);
  CHECK((compare(data, data.table()) == expected));
}

TEST_CASE_METHOD(Scratch, "a call prints nothing, and leaves signals alone", "[library]") {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < 32; ++number) {
      struct sigaction action = {};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const ExampleData data = small();
  const std::string log = write("log", "");
  const auto before = handlers();
  std::fflush(nullptr);
  const std::array streams = {dup(STDOUT_FILENO), dup(STDERR_FILENO), open(log.c_str(), O_WRONLY)};
  dup2(streams[2], STDOUT_FILENO);
  dup2(streams[2], STDERR_FILENO);
  const Results results =
      preranked(data.table(), data.sets, brief(), {{GENERATE("cpu", "opencl"), 2}});
  std::fflush(nullptr);
  dup2(streams[0], STDOUT_FILENO);
  dup2(streams[1], STDERR_FILENO);
  std::ranges::for_each(streams, close);

  CHECK(!results.notices.empty());
  CHECK(std::filesystem::file_size(log) == 0);
  CHECK((handlers() == before));
}

}  // namespace permsea::test
