#include "engine/opencl/probe.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "permsea/error.hpp"

namespace permsea::engine {
namespace {

constexpr const char* probe_source =
#include "embedded/probe.cl.inc"
    ;

using ProbeArithmetic =
    Kernel<void(u32 in_doubles, u32 steps, float addend, Buffer<u32> never_written)>;

/// Data centres' cards cost 1 to 4, and workstations' 16 to 64. A walk in integers takes about as
/// long as one in doubles that cost 8.
constexpr double slow_doubles = 8;

bool has_more_local_memory(Session& session) {
  constexpr u32 words = more_local_memory / sizeof(u32);
  const Kernel<void(u32 place, Buffer<u32> never_written)> kernel = {
      session.build(probe_source, {{"WORDS", words}}), "probe_local_memory"};
  try {
    session.launch(kernel, line_of(1, 1), words - 1, session.reserve<u32>("probe", 1));
  } catch (const RunError&) {
    return false;
  }
  session.finish();
  return true;
}

}  // namespace

double cost_of_doubles(Session& session) {
  const ProbeArithmetic kernel = {session.build(probe_source, {{"WORDS", 1}}), "probe_arithmetic"};
  const auto never_written = session.reserve<u32>("probe", 1);
  const Grid grid = line_of(session.device().compute_units * std::size_t{4}, 256);
  // The quickest of three, since the device may be waking up or serving another process.
  std::array<double, 2> seconds = {};
  seconds.fill(std::numeric_limits<double>::infinity());
  for (u32 turn = 0; turn < 6; ++turn) {
    session.launch(kernel, grid, turn % 2, /*steps=*/2048, /*addend=*/1, never_written);
    seconds[turn % 2] = std::min(seconds[turn % 2], session.finish());
  }
  return seconds[1] / seconds[0];
}

Shape probed(Shape shape, Session& session) {
  if (shape.more_local == Shape::unprobed)
    shape.more_local = has_more_local_memory(session) ? 1 : 0;
  if (shape.integers != Shape::unprobed) return shape;
  const bool matters = session.device().is_gpu && shape.solo == 0;
  shape.integers = matters && cost_of_doubles(session) > slow_doubles ? 1 : 0;
  return shape;
}

}  // namespace permsea::engine
