#include "io/cells/score_seal.hpp"

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <vector>

#include "engine/checksum.hpp"

namespace permsea::io {
namespace {

constexpr std::uint64_t bytes_at_once = 1 << 20;

template <class Value>
bool read(std::ifstream& file, std::uint64_t offset, std::span<Value> values) {
  return bool(
      file.seekg(std::streamoff(offset))
          .read(reinterpret_cast<char*>(values.data()), std::streamsize(values.size_bytes())));
}

}  // namespace

std::uint64_t checksum_of_cells(ScoreShape shape, std::size_t layer, std::uint64_t first,
                                std::span<const float> values) {
  std::uint64_t sum = 0;
  for (std::size_t cell = 0; cell < values.size() / shape.sets; ++cell) {
    const std::uint64_t place = (first + cell) * shape.layers + layer;
    sum += engine::checksum_of(std::as_bytes(values.subspan(cell * shape.sets, shape.sets))) *
           (2 * place + 1);
  }
  return sum;
}

std::optional<std::uint64_t> checksum_of_cells(const std::filesystem::path& file,
                                               const ScoreSeal& seal, std::uint64_t cells) {
  const std::uint64_t row_bytes = seal.shape.sets * sizeof(float);
  const std::uint64_t at_once = bytes_at_once / row_bytes + 1;
  std::ifstream stream(file, std::ios::binary);
  std::uint64_t sum = 0;
  std::vector<float> values;
  for (std::size_t layer = 0; layer < seal.shape.layers; ++layer) {
    for (std::uint64_t first = 0; first < cells; first += at_once) {
      values.resize(std::min(at_once, cells - first) * seal.shape.sets);
      if (!read(stream, seal.offsets.at(layer) + first * row_bytes, std::span(values)))
        return std::nullopt;
      sum += checksum_of_cells(seal.shape, layer, first, values);
    }
  }
  return sum;
}

std::optional<std::uint64_t> checksum_of_rest(const std::filesystem::path& file,
                                              const ScoreSeal& seal, std::uint64_t bytes) {
  const auto [cells, sets, layers] = seal.shape;
  if (layers > seal.offsets.size() || sets == 0 || cells > bytes / sets) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  std::uint64_t sum =
      engine::checksum_of(std::as_bytes(std::span(&seal, 1)).first(offsetof(ScoreSeal, rest)));
  std::vector<std::byte> piece;
  for (std::uint64_t layer = 0, at = 0; layer <= layers; ++layer) {
    const std::uint64_t end = layer < layers ? seal.offsets.at(layer) : bytes;
    if (at > end || end > bytes) return std::nullopt;
    for (; at < end; at += piece.size()) {
      piece.resize(std::min(bytes_at_once, end - at));
      if (!read(stream, at, std::span(piece))) return std::nullopt;
      sum += engine::checksum_of(piece) * (2 * at + 1);
    }
    at += cells * sets * sizeof(float);
  }
  return sum;
}

std::optional<ScoreSeal> seal_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  const std::streamoff size = stream.tellg();
  ScoreSeal seal = {};
  const auto mark = seal.mark;
  if (size < std::streamoff(sizeof seal) ||
      !read(stream, size - sizeof seal, std::span(&seal, 1)) || seal.mark != mark)
    return std::nullopt;
  return seal;
}

}  // namespace permsea::io
