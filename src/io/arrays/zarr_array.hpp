// One array of a Zarr folder: what its metadata says, and its chunks.
#pragma once

#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "io/arrays/array_file.hpp"
#include "io/arrays/packing.hpp"

namespace permsea::io {

/// A chunk's items, row by row. Only one of the two is filled.
struct ZarrChunk {
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

class ZarrArray {
 public:
  /// `metadata` is of either version. Throws InputError, through `store`, for what cannot be read,
  /// and an exception of nlohmann::json if it is malformed.
  ZarrArray(const ArrayFile& store, std::string path, const nlohmann::json& metadata);

  [[nodiscard]] const ArrayLayout& layout() const { return layout_; }
  /// The file that holds the chunk at this row and column of chunks, below the array's folder.
  [[nodiscard]] std::string key_of(std::array<std::size_t, 2> chunk) const;
  /// `file` is that one. If it is not there, the chunk holds the array's fill value.
  [[nodiscard]] ZarrChunk read(const std::filesystem::path& file,
                               std::array<std::size_t, 2> chunk) const;

 private:
  void read_version_2(const nlohmann::json& metadata);
  void read_version_3(const nlohmann::json& metadata);
  void add_codec(const std::string& name, const nlohmann::json& settings);
  [[noreturn]] void refuse(const std::string& what) const;
  [[nodiscard]] std::optional<std::string> stored_bytes(const std::filesystem::path& file,
                                                        std::array<std::size_t, 2> chunk) const;
  [[nodiscard]] std::vector<std::string> texts_in(std::string_view bytes) const;
  [[nodiscard]] std::vector<double> numbers_in(std::string_view bytes) const;

  const ArrayFile& store_;
  std::string path_;
  ArrayLayout layout_;
  std::size_t items_ = 1;  ///< In a chunk.
  char type_ = 0;          ///< As NumPy spells it: b, i, u, f, S, U, or O for text of any length.
  std::size_t width_ = 0;  ///< The bytes of an item.
  double fill_ = 0;
  std::string key_start_;
  std::string separator_ = ".";
  std::vector<std::optional<Packing>> steps_;  ///< In the order of writing. Nothing for a checksum.
  /// If several chunks share a file: how many along each axis.
  std::optional<std::array<std::size_t, 2>> shard_;
};

}  // namespace permsea::io
