// Reads the states of a format 1 checkpoint. Numbers lie as they did in little-endian memory, and a
// list starts with its length in LEB128. Lists of counts are LEB128 too, with each zero followed by
// the number of further zeros.
#include <cstring>

#include "io/run/state_datasets.hpp"

namespace permsea::io {
namespace {

constexpr const char* packed_path = "/states/bytes";

class PackedState {
 public:
  PackedState(const H5Reader& file, RowRange range)
      : file_(file), bytes_(file.numbers<std::uint8_t>(packed_path, range)) {}

  ContrastState read() {
    ContrastState state;
    state.permutations = number<u64>();
    state.exhaustive = number<std::uint8_t>() != 0;
    state.pilot = number<u64>();
    state.scales = numbers<double>();
    state.cuts = numbers<i32>();
    for (u64 ranges = length(); ranges > 0; --ranges)
      state.to_do.push_back({number<u64>(), number<u64>()});
    Tally& tally = state.tally;
    tally.permutations = number<u64>();
    tally.histogram = counts();
    tally.between = counts();
    tally.sums = numbers<u128>();
    tally.highest = counts();
    tally.lowest = counts();
    tally.shares = numbers<u128>();
    tally.kept = numbers<i32>();
    return state;
  }

 private:
  template <class Number>
  Number number() {
    file_.require(bytes_.size() - next_ >= sizeof(Number), packed_path);
    Number value = 0;
    std::memcpy(&value, &bytes_[next_], sizeof value);
    next_ += sizeof value;
    return value;
  }

  u64 length() {
    u64 value = 0;
    for (unsigned shift = 0, byte = 128; byte >= 128 && shift < 64; shift += 7) {
      byte = number<std::uint8_t>();
      value |= u64{byte & 127U} << shift;
    }
    return value;
  }

  template <class Number>
  std::vector<Number> numbers() {
    std::vector<Number> values;
    for (u64 left = length(); left > 0; --left) values.push_back(number<Number>());
    return values;
  }

  std::vector<u64> counts() {
    std::vector<u64> values(length());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = length();
      if (values[i] == 0) i += length();
    }
    return values;
  }

  const H5Reader& file_;
  std::vector<std::uint8_t> bytes_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<ContrastState> read_packed_states(const H5Reader& file) {
  std::vector<ContrastState> states;
  std::size_t first = 0;
  for (const u64 size : file.numbers<u64>("/states/size")) {
    states.push_back(PackedState(file, {first, size}).read());
    first += size;
  }
  return states;
}

}  // namespace permsea::io
