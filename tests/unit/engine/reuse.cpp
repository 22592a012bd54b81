// What an engine keeps from one problem to the next.

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <numeric>
#include <utility>

#include "catch.hpp"
#include "engine/checked.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/cpu/repeated_scores.hpp"
#include "engine/cpu/scorer.hpp"
#include "engine/opencl/devices.hpp"
#include "engine/opencl/opencl_engine.hpp"
#include "engine/opencl/scorer.hpp"
#include "engine/stages.hpp"
#include "fixtures.hpp"

using namespace fixtures;

namespace {

Tally fresh_tally(const Problem& problem, Range range) {
  return tally_of(*engine::make_cpu_engine(1), problem, range);
}

struct Work {
  std::atomic<u64> scorers = 0;
  std::atomic<u64> permutations = 0;
};

/// Other stages, with a count of the work that a CPU engine gives them.
class Watched final : public engine::Stages {
 public:
  Watched(std::shared_ptr<const Stages> inner, Work& work)
      : inner_(std::move(inner)), work_(work) {}

  [[nodiscard]] std::unique_ptr<engine::CpuScorer> cpu_scorer(
      const Problem& problem) const override {
    ++work_.scorers;
    return std::make_unique<Scorer>(inner_->cpu_scorer(problem), work_);
  }
  [[nodiscard]] std::unique_ptr<engine::DeviceScorer> device_scorer(
      engine::Session& session, const engine::Shape& shape, const Problem& problem) const override {
    return inner_->device_scorer(session, shape, problem);
  }
  [[nodiscard]] double core_seconds(const Problem& problem) const override {
    return inner_->core_seconds(problem);
  }
  [[nodiscard]] engine::Fingerprint fingerprint() const override { return inner_->fingerprint(); }

 private:
  struct Scorer final : engine::CpuScorer {
    Scorer(std::unique_ptr<CpuScorer> watched, Work& counts)
        : inner(std::move(watched)), work(counts) {}
    [[nodiscard]] u32 batch() const override { return inner->batch(); }
    void score(const Problem& problem, Range range, i32* scores, std::size_t stride) override {
      work.permutations += range.size();
      inner->score(problem, range, scores, stride);
    }
    std::unique_ptr<CpuScorer> inner;
    Work& work;
  };

  std::shared_ptr<const Stages> inner_;
  Work& work_;
};

Problem watched(Problem problem, Work& work) {
  problem.stages = std::make_shared<Watched>(problem.stages, work);
  return problem;
}

/// Four samples against four, whose 70 labelings are enumerated.
nulls::Prepared enumerated_labels() {
  std::mt19937_64 random(1);
  Study study = study_of(150, {5, 20, 60}, random);
  Contrast& contrast = study.contrasts[0];
  contrast.labels = {0, 1, 0, 1, 1, 0, 0, 1};
  contrast.samples = {0, 1, 2, 3, 4, 5, 6, 7};
  contrast.blocks.resize(8);
  study.samples.resize(8);
  for (u32 gene = 0; gene < 150; ++gene) contrast.genes.push_back(gene);
  for (u32 i = 0; i < 150 * 8; ++i) study.expression.push_back(double(random() % 1000));
  return prepare(study);
}

}  // namespace

TEST_CASE("one engine serves different studies in turn", "[reuse]") {
  Study changed = ranked_study(300, {5, 30}, 1);
  changed.contrasts[0].scores[7] = 9;
  // Each is its study's first contrast, and differs from the one before in data, sizes or null.
  const std::vector<Problem> problems = {prepare(ranked_study(300, {5, 30}, 1)).problem,
                                         prepare(changed).problem,
                                         prepare(ranked_study(300, {5, 30}, 1)).problem,
                                         prepare(ranked_study(300, {5, 9, 30}, 1)).problem,
                                         prepare(ranked_study(900, {5, 9, 30}, 1)).problem,
                                         enumerated_labels().problem,
                                         prepare(rotated_study(150, 4, {5, 20, 60})).problem,
                                         prepare(rotated_study(150, 5, {5, 20, 60})).problem};
  each_engine(false, [&](engine::Engine& engine) {
    for (const Problem& problem : problems)
      CHECK((tally_of(engine, problem, {0, 50}) == fresh_tally(problem, {0, 50})));
  });
}

TEST_CASE("an engine knows a problem by its content, after the first copy has gone", "[reuse]") {
  Work work;
  const auto engine = engine::make_cpu_engine(1);
  const Tally first = tally_of(*engine, watched(enumerated_labels().problem, work), {0, 70});
  CHECK((tally_of(*engine, watched(enumerated_labels().problem, work), {0, 70}) == first));
  CHECK(work.scorers == 1);
}

TEST_CASE("a pilot's scores are reused, but only where they would be the same", "[reuse]") {
  Work work;
  const nulls::Prepared prepared = enumerated_labels();
  REQUIRE(prepared.problem.exhaustive);
  Problem pilot = prepared.problem;
  pilot.repeated = 70;
  Problem main = with_joint_cuts(prepared).problem;
  u64 scored_again = 70;
  SECTION("the same permutations") { scored_again = 0; }
  SECTION("a random pilot before an enumeration") { pilot.exhaustive = false; }
  SECTION("another alternative") { pilot.alternative = Alternative::greater; }
  SECTION("another seed") {
    pilot.exhaustive = main.exhaustive = false;
    ++pilot.seed;
  }
  const auto engine = engine::make_cpu_engine(2);
  tally_of(*engine, watched(pilot, work), {0, 70});
  CHECK((tally_of(*engine, watched(main, work), {0, 70}) == fresh_tally(main, {0, 70})));
  CHECK(work.permutations == 70 + scored_again);
}

TEST_CASE("a pilot's scores come back from memory and from disk, or are not known", "[reuse]") {
  Problem problem = enumerated_labels().problem;
  problem.repeated = 10;
  std::vector<i32> scores(problem.rows() * 12);
  std::iota(scores.begin(), scores.end(), -7);
  const bool has_disk = GENERATE(true, false);
  const std::string usual = std::filesystem::temp_directory_path();
  if (!has_disk) setenv("TMPDIR", "/no/such/folder", 1);
  engine::RepeatedScores repeated(4 * sizeof(i32) * problem.rows());
  repeated.serve(problem);
  setenv("TMPDIR", usual.c_str(), 1);
  repeated.remember({0, 12}, scores.data(), 12);

  std::vector<i32> back = scores;
  for (u32 row = 0; row < problem.rows(); ++row) std::fill_n(&back[row * 12], 10, 0);
  CHECK_FALSE(repeated.recall({9, 11}, back.data(), 12));
  CHECK(repeated.recall({0, 3}, back.data(), 12));
  CHECK(repeated.recall({3, 10}, back.data() + 3, 12) == has_disk);
  CHECK((back == scores) == has_disk);
}

TEST_CASE("two threads may run one problem, each on engines of its own", "[reuse]") {
  const Problem problem = prepare(rotated_study(150, 4, {5, 20, 60})).problem;
  const auto run_everywhere = [&] {
    std::vector<Tally> tallies(1);
    engine::make_cpu_engine(2)->run(problem, {0, 500}, {}, tallies.back());
    for (const DeviceInfo& device : engine::list_devices()) {
      if (!device.refusal.empty()) continue;
      engine::self_checking(engine::make_opencl_engine(device, engine::shape_for(device, "")))
          ->run(problem, {0, 500}, {}, tallies.emplace_back());
    }
    return tallies;
  };
  auto other = std::async(std::launch::async, run_everywhere);
  const Tally expected = fresh_tally(problem, {0, 500});
  for (const Tally& tally : run_everywhere()) CHECK((tally == expected));
  for (const Tally& tally : other.get()) CHECK((tally == expected));
}

TEST_CASE("an engine refuses a problem that is not complete", "[reuse]") {
  Problem problem = prepare(ranked_study(300, {5, 30}, 1)).problem;
  SECTION("without stages") { problem.stages.reset(); }
  SECTION("without cuts") { problem.cuts.clear(); }
  SECTION("with another number of genes than its list") { ++problem.genes; }
  each_engine(false, [&](engine::Engine& engine) {
    Tally tally;
    CHECK_THROWS_AS(engine.run(problem, {0, 1}, {}, tally), std::logic_error);
  });
}
