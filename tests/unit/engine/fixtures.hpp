// Generated studies, and every engine that this machine can run.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "nulls/null.hpp"

namespace fixtures {

using namespace permsea;

/// Genes without data, and one random set of each of `sizes`.
Study study_of(u32 genes, const std::vector<u32>& sizes, std::mt19937_64& random);

/// A preranked study of standard normal scores, each passed through `shape`.
Study ranked_study(
    u32 genes, const std::vector<u32>& sizes, double weight,
    const std::function<double(double)>& shape = [](double z) { return z; });

/// With no limits on the sizes of sets.
nulls::Prepared prepare(Study study, Options options = {});

/// The CPU engine on each instruction set, and each usable OpenCL device in the shape it chooses.
/// With `grouped`, also in the shapes that other devices choose.
void each_engine(bool grouped, const std::function<void(engine::Engine&)>& test);

/// Each usable OpenCL device, in one shape.
void each_device(const std::string& shape, const std::function<void(engine::Engine&)>& test);

Tally tally_of(engine::Engine& engine, const Problem& problem, Range range);

}  // namespace fixtures
