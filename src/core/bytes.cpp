#include "core/bytes.hpp"

namespace permsea {

void Packer::put_raw(const void* data, std::size_t size) {
  const auto* first = static_cast<const std::uint8_t*>(data);
  bytes_.insert(bytes_.end(), first, first + size);
}

void Packer::put_integer(std::uint64_t value) {
  for (; value >= 128; value >>= 7) bytes_.push_back(static_cast<std::uint8_t>(value | 128));
  bytes_.push_back(static_cast<std::uint8_t>(value));
}

// A zero is followed by the number of further zeros.
void Packer::put_counts(const std::vector<std::uint64_t>& counts) {
  put_integer(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    put_integer(counts[i]);
    if (counts[i] != 0) continue;
    const std::size_t first = i;
    while (i + 1 < counts.size() && counts[i + 1] == 0) ++i;
    put_integer(i - first);
  }
}

std::size_t Unpacker::need(std::size_t size) const {
  if (size > rest_.size()) throw RunError("a message or checkpoint ends too soon");
  return size;
}

void Unpacker::get_raw(void* data, std::size_t size) {
  if (need(size) > 0) std::memcpy(data, rest_.data(), size);
  rest_ = rest_.subspan(size);
}

std::uint64_t Unpacker::get_integer() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = rest_[need(1) - 1];
    rest_ = rest_.subspan(1);
    value |= std::uint64_t{byte & 127U} << shift;
    if (byte < 128) break;
  }
  return value;
}

void Unpacker::get_counts(std::vector<std::uint64_t>& counts) {
  counts.assign(get_integer(), 0);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = get_integer();
    if (counts[i] == 0) i += get_integer();
  }
}

}  // namespace permsea
