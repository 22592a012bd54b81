// Generated studies, and every engine that this machine can run.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "nulls/null.hpp"
#include "nulls/rotation/stages.hpp"

namespace fixtures {

using namespace permsea;

/// Genes without data, and one random set of each of `sizes`.
Study study_of(u32 genes, const std::vector<u32>& sizes, std::mt19937_64& random);

/// A preranked study of standard normal scores, each passed through `shape`.
Study ranked_study(
    u32 genes, const std::vector<u32>& sizes, double weight,
    const std::function<double(double)>& shape = [](double z) { return z; });

/// Two members in five then count against their set.
inline void give_signs(GeneSets& sets) {
  for (std::size_t i = 0; i < sets.members.size(); ++i) sets.down.push_back(i * 7 % 5 < 2 ? 1 : 0);
}

/// What the rotation null is made of.
struct RotatedStudy {
  Study study;
  nulls::RotatedGenes genes;
  std::vector<double> observed_t;
};

/// Normal coordinates of unequal spread, and an excess for a third of the genes.
RotatedStudy rotated_study(u32 genes, u32 dimensions, const std::vector<u32>& sizes);

/// One perturbation, and 50 control cells of random bytes.
Study screen_study(u32 genes, const std::vector<u32>& sizes, u32 drawn, double excess);
nulls::Prepared prepare_cells(const Study& study, Options options = {});

/// With no limits on the sizes of sets.
nulls::Prepared prepare(Study study, Options options = {});
nulls::Prepared prepare(const RotatedStudy& data, Options options = {});

/// As after a pilot of all its permutations.
nulls::Prepared with_joint_cuts(nulls::Prepared prepared);

/// The CPU engine on each instruction set.
void each_simd_target(const std::function<void(engine::Engine&)>& test);

/// The CPU engine on each instruction set, and each usable OpenCL device in the shape it chooses.
/// With `grouped`, also in the shapes that other devices choose.
void each_engine(bool grouped, const std::function<void(engine::Engine&)>& test);

/// Each usable OpenCL device, in one shape.
void each_device(const std::string& shape, const std::function<void(engine::Engine&)>& test);

Tally tally_of(engine::Engine& engine, const Problem& problem, Range range);

}  // namespace fixtures
