// The gene-set null of every engine, against the textbook walk.

#include <map>

#include "catch.hpp"
#include "core/text.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "engine/opencl/devices.hpp"
#include "engine/opencl/probe.hpp"
#include "engine/opencl/session.hpp"
#include "fixtures.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "oracle.hpp"

using namespace fixtures;

namespace {

Tally cpu_tally(const Problem& problem, Range range) {
  return tally_of(*engine::make_cpu_engine(1), problem, range);
}

/// Checks the observed and null scores against the oracle, and every engine against every other.
void check_against_oracle(const Study& study, u64 permutations,
                          Alternative alternative = Alternative::two_sided, bool grouped = false) {
  Options options;
  options.seed = 0x1234567890abcdef;
  options.alternative = alternative;
  options.keep_null = permutations;
  const nulls::Prepared prepared = prepare(study, options);
  const Problem& problem = prepared.problem;
  const ContrastResult& result = prepared.observed.result;
  const double weight = study.contrasts[0].weight;

  for (const SetResult& row : result.rows) {
    const auto members = study.sets.members_of(row.set);
    std::vector<bool> member;
    for (const u32 gene : result.ranked_genes)
      member.push_back(std::binary_search(members.begin(), members.end(), gene));
    REQUIRE(row.es ==
            Approx(oracle::enrichment_score(result.ranked_scores, member, weight, alternative))
                .epsilon(0)
                .margin(1e-11));
  }
  const Tally expected = cpu_tally(problem, {0, permutations});
  double worst = 0;
  for (u64 p = 0; p < permutations; ++p) {
    for (u32 row = 0; row < problem.rows(); ++row) {
      const auto member = oracle::random_set(options.seed, p, problem.genes, problem.sizes[row]);
      worst = std::max(
          worst, fabs(expected.kept[p * problem.rows() + row] / double{SCORE_ONE} -
                      oracle::enrichment_score(result.ranked_scores, member, weight, alternative)));
    }
  }
  CHECK(worst < 1e-6);
  const auto check = [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, {0, permutations}) == expected));
  };
  each_engine(grouped, check);
  if (grouped) each_device("solo=0,integers=1,count-group=32", check);
}

std::vector<u32> many_sizes() {
  std::vector<u32> sizes = {1, 1, 2, 299};
  for (u32 size = 3; size < 290; size += 1 + size / 25) sizes.push_back(size);
  return sizes;
}

}  // namespace

TEST_CASE("null scores equal the textbook walk on every engine", "[gene sets]") {
  const std::vector<u32> sizes = many_sizes();
  SECTION("for any weight, from one gene to all but one") {
    for (const double weight : {0.0, 0.5, 1.0, 1.5, 2.0})
      check_against_oracle(ranked_study(300, sizes, weight), 20, {}, true);
  }
  SECTION("one-sided") {
    for (const auto side : {Alternative::greater, Alternative::less})
      check_against_oracle(ranked_study(300, sizes, 1), 20, side, true);
  }
  SECTION("with heavy ties, and sets whose weights are all zero") {
    check_against_oracle(ranked_study(300, sizes, 1, [](double z) { return std::trunc(z); }), 40,
                         {}, true);
    check_against_oracle(ranked_study(300, sizes, 1, [](double) { return 0; }), 10, {}, true);
  }
  SECTION("on one-signed lists") {
    check_against_oracle(ranked_study(300, sizes, 1, [](double z) { return z + 6; }), 20);
    check_against_oracle(ranked_study(300, sizes, 1, [](double z) { return -fabs(z); }), 20);
  }
  SECTION("whatever the scale of the scores") {
    for (const double scale : {1e-60, 1e200}) {
      for (const double weight : {1.0, 2.0, 3.0}) {
        check_against_oracle(ranked_study(300, sizes, weight, [=](double z) { return z * scale; }),
                             10);
      }
    }
  }
  SECTION("when a few weights dwarf the rest") {
    const Study study =
        ranked_study(300, sizes, 1, [](double z) { return z * std::pow(10, 20 * fabs(z)); });
    REQUIRE_FALSE(nulls::list_of(prepare(study).problem).exact);
    check_against_oracle(study, 20, {}, true);
  }
  SECTION("for sets of 5,000 among 200,000") {
    check_against_oracle(ranked_study(200000, {1, 15, 4999, 5000}, 1), 4, {}, true);
  }
}

TEST_CASE("the sampled null agrees with the enumeration of every subset", "[gene sets]") {
  const double weight = GENERATE(0.0, 1.0);
  const nulls::Prepared prepared = prepare(ranked_study(12, {2, 5}, weight));
  const Problem& problem = prepared.problem;
  constexpr u64 permutations = 400000;
  const Tally tally = cpu_tally(problem, {0, permutations});
  for (u32 row = 0; row < 2; ++row) {
    std::vector<double> scores;
    oracle::each_subset(12, problem.sizes[row], [&](const std::vector<bool>& member) {
      scores.push_back(
          oracle::enrichment_score(prepared.observed.result.ranked_scores, member, weight, {}));
    });
    std::vector<double> expected(problem.bins);
    for (const double score : scores)
      expected[std::min<u32>((score + 1 + 1e-12) / 2 * problem.bins, problem.bins - 1)] +=
          double(permutations) / scores.size();
    double chi_square = 0;
    double freedom = -1;
    u64 impossible = 0;
    for (u32 bin = 0; bin < problem.bins; ++bin) {
      const u64 count = tally.histogram[row * problem.bins + bin];
      impossible += expected[bin] == 0 ? count : 0;
      if (expected[bin] == 0) continue;
      chi_square += std::pow(count - expected[bin], 2) / expected[bin];
      ++freedom;
    }
    CHECK(impossible == 0);
    CHECK(chi_square < freedom + 4 * std::sqrt(2 * freedom));
  }
}

TEST_CASE("tallies do not depend on how a range is cut, even past 2^32", "[gene sets]") {
  const Problem problem = prepare(ranked_study(300, many_sizes(), 1)).problem;
  const u64 wrap = u64{1} << 32;
  const Tally whole = cpu_tally(problem, {wrap - 300, wrap + 401});
  CHECK_FALSE((cpu_tally(problem, {wrap, wrap + 9}) == cpu_tally(problem, {0, 9})));
  each_engine(true, [&](engine::Engine& engine) {
    Tally parts = tally_of(engine, problem, {wrap + 7, wrap + 401});
    parts.add(tally_of(engine, problem, {wrap - 300, wrap + 7}));
    CHECK((parts == whole));
  });
}

TEST_CASE("null scores are counted between observed ones, however many sets share a size",
          "[gene sets]") {
  Options options;
  options.keep_null = 301;
  const std::vector<u32> sizes(GENERATE(1, 20, 400), 5);
  const Problem problem = prepare(ranked_study(40, sizes, 1), options).problem;
  each_simd_target([&](engine::Engine& engine) {
    const Tally tally = tally_of(engine, problem, {0, options.keep_null});
    std::vector<u64> expected(problem.cuts.size() + 1);
    for (const i32 score : tally.kept)
      ++expected[std::ranges::upper_bound(problem.cuts, score) - problem.cuts.begin()];
    CHECK(tally.between == expected);
  });
}

TEST_CASE("batches that queue behind each other count once, up to any deadline",
          "[gene sets][slow]") {
  Options options;
  options.keep_null = 9000;
  const Problem problem = prepare(ranked_study(300, many_sizes(), 1), options).problem;
  const Range range = {0, 60'000};
  REQUIRE(range.size() * problem.rows() * sizeof(i32) > 5 << 20);  // more than five batches
  const Tally whole = cpu_tally(problem, range);
  each_device("batch-memory=1", [&](engine::Engine& engine) {
    CHECK((tally_of(engine, problem, range) == whole));
    const std::atomic<bool> stop = true;
    for (const Deadline deadline : {Deadline{.time = 0}, Deadline{.stop = &stop}}) {
      Tally part;
      const u64 done = engine.run(problem, {10'000, range.end}, deadline, part);
      CHECK(10'000 + done < range.end);
      CHECK((part == cpu_tally(problem, {10'000, 10'000 + done})));
    }
  });
}

TEST_CASE("the rare word that would bias a draw is skipped on every engine", "[gene sets]") {
  Options options;
  options.keep_null = 1;
  const nulls::Prepared prepared = prepare(ranked_study(100'000, {2, 3}, 1), options);
  std::vector<Problem> problems;
  for (Problem problem = prepared.problem; problems.size() < 40; ++problem.seed) {
    const u32 word = philox(problem.seed, 0, FOR_GENE_SETS, 0).word[problems.size() % 2];
    if (bounded_draw(word, problem.genes) == NO_DRAW) problems.push_back(problem);
  }
  const auto check = [&](engine::Engine& engine) {
    for (const Problem& problem : problems) {
      const auto member = oracle::random_set(problem.seed, 0, problem.genes, 3);
      const double expected =
          oracle::enrichment_score(prepared.observed.result.ranked_scores, member, 1, {});
      CHECK(tally_of(engine, problem, {0, 1}).kept[1] / double{SCORE_ONE} ==
            Approx(expected).epsilon(0).margin(1e-6));
    }
  };
  each_engine(true, check);
  each_device("solo=0,shuffles=0,local-memory=0", check);
}

TEST_CASE("Philox gives its published answers on the host and on every device", "[random]") {
  // Counter, key and result, from Random123's kat_vectors.
  const std::vector<u32> vectors = {0,          0,          0,          0,          0,
                                    0,          0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8,
                                    ~0U,        ~0U,        ~0U,        ~0U,        ~0U,
                                    ~0U,        0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
                                    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822,
                                    0x299f31d0, 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
  std::vector<u32> blank = vectors;
  for (std::size_t i = 0; i < 30; i += 10) {
    const u32* v = &vectors[i];
    const RandomBlock block = philox(u64{v[5]} << 32 | v[4], v[0], v[1], u64{v[3]} << 32 | v[2]);
    CHECK(std::equal(block.word, block.word + 4, v + 6));
    std::fill_n(&blank[i + 6], 4, 0);
  }
  for (const DeviceInfo& device : engine::list_devices()) {
    if (!device.refusal.empty()) continue;
    engine::Session session(device);
    using Answer = engine::Kernel<void(engine::Buffer<u32> vectors)>;
    const auto buffer = session.upload("vectors", blank);
    const engine::Program program = session.build(R"(__kernel void answer(__global u32* v) {
        v += 10 * get_global_id(0);
        const RandomBlock block = philox((u64)v[5] << 32 | v[4], v[0], v[1], (u64)v[3] << 32 | v[2]);
        for (int i = 0; i < 4; ++i) v[6 + i] = block.word[i];
      })",
                                                  {{"SOLO", 1}});
    session.launch(Answer{program, "answer"}, engine::line_of(3, 1), buffer);
    CHECK(session.download(buffer) == vectors);
    try {
      const engine::Program broken =
          session.build("__kernel void broken() { undeclared_name; }", {{"SOLO", 1}});
      session.launch(engine::Kernel<void()>{broken, "broken"}, engine::line_of(1, 1));
      FAIL("a broken kernel was built");
    } catch (const std::exception& error) {
      CHECK(std::string(error.what()).find("undeclared_name") != std::string::npos);
    }
  }
}

TEST_CASE("the portable exp and log agree with the C library's", "[arithmetic]") {
  double worst = 0;
  for (int i = -6990; i < 6990; ++i) {
    const double x = i * 0.1001;
    worst = std::max(
        {worst, fabs(portable_exp(x) / std::exp(x) - 1),
         fabs(portable_log(std::exp(x)) - std::log(std::exp(x))) / std::max(1.0, fabs(x))});
  }
  CHECK(worst < 2e-15);
}

TEST_CASE("a device that cannot give the right bits is refused with the reason", "[devices]") {
  DeviceInfo device;
  device.is_gpu = true;
  device.memory = 1 << 30;
  device.local_memory = 48 << 10;
  device.largest_group = 1024;
  engine::Capabilities capabilities;
  capabilities.c_version = "OpenCL C 1.2 ";
  capabilities.extensions = "cl_khr_int64_base_atomics cl_khr_fp64";
  CHECK(engine::refusal_of(device, capabilities).empty());
  device.memory = 1 << 20;
  CHECK(engine::refusal_of(device, capabilities) == "it has less than 128 MiB of memory");
  capabilities.ieee_doubles = false;
  CHECK(engine::refusal_of(device, capabilities) == "it does not round as IEEE 754 does");
  capabilities.extensions = "cl_khr_int64_base_atomics cl_khr_fp64_like";
  CHECK(engine::refusal_of(device, capabilities) == "it lacks cl_khr_fp64");
  capabilities.c_version = "OpenCL C 1.1";
  CHECK(engine::refusal_of(device, capabilities) == "it has OpenCL C 1.1, and 1.2 is needed");
}

TEST_CASE("the probe runs on every device", "[devices][slow]") {
  for (const DeviceInfo& device : engine::list_devices()) {
    if (!device.refusal.empty()) continue;
    engine::Session session(device);
    const double cost = engine::cost_of_doubles(session);
    INFO(device.name);
    CAPTURE(cost);
    CHECK((cost > 0 && std::isfinite(cost)));
  }
}

TEST_CASE("an instruction set may be named in lower case", "[devices]") {
  const std::vector<std::string> targets = engine::simd_targets();
  engine::use_simd_target(lower_case(targets.back()));
  CHECK(engine::simd_target() == targets.back());
  engine::use_simd_target(targets.front());
}
