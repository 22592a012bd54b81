// Structs to bytes and back, by cereal, for messages between the ranks of one job.
//
// A struct lists its members in `template <class Archive> void serialize(Archive& archive)`, which
// needs no header of cereal's. Those are slow to compile, so include this file only where a value
// is packed.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace cereal {

__extension__ template <class Archive>
void serialize(Archive& archive, unsigned __int128& value) {
  archive(binary_data(&value, sizeof value));
}

}  // namespace cereal

namespace permsea {

using Bytes = std::vector<std::uint8_t>;

/// Hands `sink` what `write` puts in the archive, piece by piece, with no copy of the whole.
void write_archive(const std::function<void(cereal::BinaryOutputArchive&)>& write,
                   const std::function<void(std::span<const std::uint8_t>)>& sink);

/// Throws RunError if `read` asks for more than `bytes` hold.
void read_archive(std::span<const std::uint8_t> bytes,
                  const std::function<void(cereal::BinaryInputArchive&)>& read);

template <class... Values>
[[nodiscard]] Bytes pack(const Values&... values) {
  Bytes bytes;
  write_archive([&](cereal::BinaryOutputArchive& archive) { archive(values...); },
                [&](std::span<const std::uint8_t> piece) {
                  bytes.insert(bytes.end(), piece.begin(), piece.end());
                });
  return bytes;
}

template <class Value>
[[nodiscard]] Value unpack(std::span<const std::uint8_t> bytes) {
  Value value{};
  read_archive(bytes, [&](cereal::BinaryInputArchive& archive) { archive(value); });
  return value;
}

}  // namespace permsea
