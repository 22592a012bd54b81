#include "engine/opencl/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <sstream>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::engine {
namespace {

/// Its values are 0 or powers of two, from `least` to `most`.
struct Tunable {
  std::string_view name;
  u32 Shape::*member;
  u32 least;
  u32 most;
};

constexpr std::array<Tunable, 14> tunables = {{{"solo", &Shape::solo, 0, 1},
                                               {"unroll", &Shape::unroll, 1, 16},
                                               {"count-group", &Shape::count_group, 8, 512},
                                               {"rank-group", &Shape::rank_group, 32, 1024},
                                               {"buckets", &Shape::buckets, 2048, 8192},
                                               {"set-group", &Shape::set_group, 32, 1024},
                                               {"keys", &Shape::keys, 8, 64},
                                               {"pack", &Shape::pack, 1, 2},
                                               {"shuffles", &Shape::shuffles, 0, 1},
                                               {"matrix-units", &Shape::matrix_units, 0, 1},
                                               {"integers", &Shape::integers, 0, 1},
                                               {"local-memory", &Shape::local_memory, 0, 65536},
                                               {"more-local", &Shape::more_local, 0, 1},
                                               {"batch-memory", &Shape::batch_memory, 1, 16384}}};

void override_with(const std::string& setting, Shape& shape) {
  std::string names;
  for (const Tunable& tunable : tunables) {
    names += fmt::format(" {} ({} to {})", tunable.name, tunable.least, tunable.most);
    if (!setting.starts_with(std::string(tunable.name) + "=")) continue;
    u32 value = 0;
    if (read_number(setting.substr(tunable.name.size() + 1), value) && value >= tunable.least &&
        value <= tunable.most && std::popcount(value) <= 1) {
      shape.*tunable.member = value;
      return;
    }
  }
  throw InputError(fmt::format("`kernel_shape`: \"{}\" is not a setting", setting),
                   "Write NAME=VALUE, with 0 or a power of two, for any of:" + names + ".");
}

}  // namespace

Shape shape_for(const DeviceInfo& device, const std::string& overrides, bool brief) {
  Shape shape;
  shape.solo = device.is_gpu ? 0 : 1;
  shape.local_memory = std::min<u64>(device.local_memory, device.is_gpu ? 48 << 10 : 256 << 10);
  if (device.is_gpu) shape.batch_memory = brief ? 256 : 4096;

  if (device.nvidia_generation > 0) {
    shape.shuffles = 1;
    shape.keys = brief ? 16 : 32;
    shape.count_group = 512;
    // Only this generation's matrix units have been checked to add in order.
    shape.matrix_units = device.nvidia_generation == 9 ? 1 : 0;
    if (device.nvidia_generation == 9 && !brief) shape.more_local = Shape::unprobed;
  }
  std::istringstream settings(overrides);
  for (std::string setting; std::getline(settings, setting, ',');) override_with(setting, shape);
  return shape;
}

}  // namespace permsea::engine
