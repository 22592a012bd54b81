// The built-in engine: threads and SIMD, with no need of an OpenCL driver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace permsea::engine {

[[nodiscard]] std::unique_ptr<Engine> make_cpu_engine(unsigned threads);

/// The instruction sets that this processor can run, best first, by Highway's names.
[[nodiscard]] std::vector<std::string> simd_targets();

/// Makes every CPU engine use one of simd_targets(). Not to be called while one is running.
/// Throws InputError for any other name.
void use_simd_target(const std::string& name);

/// The one in use.
[[nodiscard]] std::string simd_target();

}  // namespace permsea::engine
