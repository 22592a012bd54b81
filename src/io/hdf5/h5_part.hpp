// Stretches of the datasets of an H5Writer's file. They are made without HDF5, so any thread or
// rank can format and compress its own, and the writer need only append them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/arrays/number_type.hpp"

namespace permsea::io {

inline constexpr std::size_t written_chunk_bytes = std::size_t{256} << 10;

struct H5Stretch {
  enum class Holds : std::uint8_t { numbers, fixed_text, any_text };

  std::string path;
  Holds holds = Holds::numbers;
  NumberType number = NumberType::u8;
  std::uint64_t item_bytes = 0;
  std::uint64_t columns = 0;
  std::uint64_t chunk_rows = 0;  ///< 0 leaves it to the writer.

  /// The rows before the first whole chunk. Each text of any length ends in a zero byte.
  std::string head = {};
  std::vector<std::string> chunks = {};  ///< As filtered_chunk() leaves them.
  std::string tail = {};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(path, holds, number, item_bytes, columns, chunk_rows, head, chunks, tail);
  }
};

/// Its appends are those of H5Writer.
class H5Part {
 public:
  template <class T>
  void append(const std::string& path, const std::vector<T>& values, std::size_t columns = 0) {
    stretch({path, H5Stretch::Holds::numbers, number_type<T>(), sizeof(T), columns})
        .head.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }
  void append_text(const std::string& path, std::span<const std::string_view> values,
                   std::size_t width);

  /// Compresses the whole chunks of the datasets under `group`, whose rows in this part start at
  /// `first_row`. Every part of a file must do so, with the same `most_chunk_rows`, or else none;
  /// and the writer must be one that compresses. Nothing may be appended afterwards.
  void compress(const std::string& group, std::uint64_t first_row, std::size_t most_chunk_rows);

  [[nodiscard]] const std::vector<H5Stretch>& stretches() const { return stretches_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(stretches_);
  }

 private:
  /// The one with the path of `fresh`, which is added if there is none.
  H5Stretch& stretch(H5Stretch fresh);

  std::vector<H5Stretch> stretches_;
};

}  // namespace permsea::io
