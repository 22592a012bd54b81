// Reports keep notices about the machines apart from those about the data.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace permsea::report {

/// Whether the notice with this code says only where or how fast the run went.
[[nodiscard]] inline bool is_about_machines(std::string_view code) {
  constexpr std::array codes = {"small-job",  "no-gpu",     "slow-gpu",
                                "idle-gpus",  "idle-cores", "device-lost",
                                "cells-sent", "resuming",   "large-output"};
  return std::ranges::find(codes, code) != codes.end();
}

}  // namespace permsea::report
