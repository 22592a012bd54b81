// Any bytes as the file of one flag, which the build names in FUZZED_ROLE.
#include <cstddef>
#include <cstdint>

#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // The length picks the options, so that a seed or a finding is an ordinary file.
  permsea::fuzz::load_with(FUZZED_ROLE, {reinterpret_cast<const char*>(data), size}, size);
  return 0;
}
