// What the stages of every null have in common: one input, known by its fingerprint, which travels
// to other ranks with the problem.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <typeinfo>
#include <utility>

#include "core/bytes.hpp"
#include "core/require.hpp"
#include "engine/fingerprint.hpp"

namespace permsea::nulls {

template <class Data>
class StagesOn : public engine::Stages {
 public:
  using Input = Data;

  explicit StagesOn(Input input)
      : input_(std::move(input)),
        fingerprint_(engine::fingerprint_of([&](cereal::BinaryOutputArchive& archive) {
          archive(std::string(typeid(Input).name()), input_);
        })) {}

  /// For an input that is too large to read through each time.
  StagesOn(Input input, engine::Fingerprint fingerprint)
      : input_(std::move(input)), fingerprint_(fingerprint) {}

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] engine::Fingerprint fingerprint() const final { return fingerprint_; }

 private:
  Input input_;
  engine::Fingerprint fingerprint_;
};

/// Requires that the stages of `problem` are a `Kind`.
template <class Kind>
[[nodiscard]] const typename Kind::Input& input_of(const Problem& problem) {
  const auto* stages = dynamic_cast<const Kind*>(problem.stages.get());
  PERMSEA_REQUIRE(stages != nullptr);
  return stages->input();
}

/// For stages whose input has FixedSets: the problem of only these rows, not counted jointly.
template <class Kind>
[[nodiscard]] Problem narrowed_problem(const Problem& whole, std::span<const u32> rows) {
  typename Kind::Input input = input_of<Kind>(whole);
  const std::vector<u32> members = std::exchange(input.sets.members, {});
  std::vector<std::size_t> starts(whole.rows());
  std::exclusive_scan(whole.sizes.begin(), whole.sizes.end(), starts.begin(), std::size_t{0});
  Problem problem;
  problem.alternative = whole.alternative;
  problem.seed = whole.seed;
  problem.genes = whole.genes;
  problem.bins = whole.bins;
  problem.cut_offsets = {0};
  for (const u32 row : rows) {
    problem.sizes.push_back(whole.sizes[row]);
    std::ranges::copy(whole.cuts_of(row), std::back_inserter(problem.cuts));
    problem.cut_offsets.push_back(problem.cuts.size());
    std::copy_n(&members[starts[row]], whole.sizes[row], std::back_inserter(input.sets.members));
  }
  problem.stages = std::make_shared<Kind>(std::move(input));
  return problem;
}

/// All of a problem but its stages, for cereal.
template <class SomeProblem>
struct WithoutStages {
  SomeProblem& problem;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(problem.alternative, problem.seed, problem.exhaustive, problem.genes, problem.sizes,
            problem.bins, problem.kept, problem.cut_offsets, problem.cuts, problem.joint,
            problem.repeated);
  }
};

template <class Kind>
[[nodiscard]] Bytes pack_problem(const Problem& problem) {
  return pack(WithoutStages<const Problem>{problem}, input_of<Kind>(problem));
}

template <class Kind>
[[nodiscard]] Problem unpack_problem(std::span<const std::uint8_t> bytes) {
  Problem problem;
  typename Kind::Input input;
  read_archive(bytes, [&](cereal::BinaryInputArchive& archive) {
    archive(WithoutStages<Problem>{problem}, input);
  });
  problem.stages = std::make_shared<Kind>(std::move(input));
  return problem;
}

}  // namespace permsea::nulls
