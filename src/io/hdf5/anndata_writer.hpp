// Writes files in AnnData's format. Every failure is a RunError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/h5_handle.hpp"
#include "io/hdf5/h5_reader.hpp"

namespace permsea::io {

class AnnDataWriter {
 public:
  using Names = std::vector<std::string>;
  enum class Start : std::uint8_t { create, add };

  AnnDataWriter(const std::filesystem::path& file, Start start);

  /// Makes room for matrices of floats, one after another at the end of the file, and returns the
  /// offset of each. Their values are then written there as plain bytes, by row.
  [[nodiscard]] std::vector<std::uint64_t> reserve_matrices(const Names& paths, std::size_t rows,
                                                            std::size_t columns);

  /// Gives a reserved matrix its attributes. They are stored after it, so this comes later.
  void describe_matrix(const std::string& path);
  void root_attribute(const char* name, const std::string& value);
  void dictionary(const std::string& path);
  /// Its index, "_index", and `columns` must be added below it.
  void frame(const std::string& path, const Names& columns);
  /// A negative code is a missing value.
  void categorical(const std::string& path, const Names& categories,
                   std::span<const std::int32_t> codes);
  void integers(const std::string& path, std::span<const std::int32_t> values);
  void texts(const std::string& path, const Names& values);
  // These ask `part` for some rows at a time.
  void texts(const std::string& path, std::size_t rows, const std::function<Names(RowRange)>& part);
  void floats(const std::string& path, std::size_t rows, std::size_t columns,
              const std::function<std::vector<float>(RowRange)>& part);

  void close();

 private:
  template <class Status>
  Status check(Status status) const;
  void attribute(hid_t object, const char* name, hid_t type, const H5Handle& space,
                 const void* values) const;
  void attribute(hid_t object, const char* name, const std::string& value) const;
  [[nodiscard]] H5Handle group(const std::string& path, const char* encoding,
                               const char* version) const;
  [[nodiscard]] H5Handle array(const std::string& path, hid_t type, std::size_t rows,
                               std::size_t columns) const;
  void write(hid_t array, hid_t type, RowRange rows, std::size_t columns, const void* values) const;

  std::filesystem::path path_;
  H5Handle file_;
};

}  // namespace permsea::io
