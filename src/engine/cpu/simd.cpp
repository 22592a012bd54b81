// Which of Highway's instruction sets the scorers run with.

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "engine/cpu/cpu_engine.hpp"
#include "permsea/error.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

namespace permsea::engine::HWY_NAMESPACE {

std::int64_t own_target() { return HWY_TARGET; }

}  // namespace permsea::engine::HWY_NAMESPACE

#if HWY_ONCE
namespace permsea::engine {
namespace {

/// Asked only once: in Highway 1.0, asking also resets the choice to the best.
const std::vector<std::int64_t>& runnable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

HWY_EXPORT(own_target);

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : runnable_targets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

void use_simd_target(const std::string& name) {
  const std::vector<std::string> known = simd_targets();
  const auto found = std::ranges::find(known, lower_case(name), lower_case);
  if (found == known.end()) {
    throw InputError(fmt::format("`simd`: this processor cannot run \"{}\"", name),
                     fmt::format("Use one of {}.", fmt::join(known, ", ")));
  }
  hwy::GetChosenTarget().Update(runnable_targets()[found - known.begin()]);
}

// It takes the scorers' way there, and so cannot name a target that they do not use.
std::string simd_target() { return hwy::TargetName(HWY_DYNAMIC_DISPATCH(own_target)()); }

}  // namespace permsea::engine
#endif
