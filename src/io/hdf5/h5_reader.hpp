// Reads our own HDF5 files, a range of rows at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/h5_number.hpp"

namespace permsea::io {

/// Rows [first, first + count) of a dataset.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Every member throws InputError, ending in `remedy`, if the file is not as expected.
class H5Reader {
 public:
  /// Also refuses a file whose format_version is above `newest_version`.
  H5Reader(const std::filesystem::path& file, std::int64_t newest_version, std::string remedy);
  ~H5Reader();

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] std::size_t rows(const std::string& path) const;

  /// Rows of a 1-D or 2-D dataset, converted to T. All of them unless told.
  template <class T>
  [[nodiscard]] std::vector<T> numbers(const std::string& path,
                                       std::optional<RowRange> range = {}) const {
    std::vector<T> values(items(path, range));
    read_numbers(path, h5_number<T>(), range, values.data());
    return values;
  }
  [[nodiscard]] std::vector<std::string> text(const std::string& path,
                                              std::optional<RowRange> range = {}) const;
  /// A root attribute that holds one text or several.
  [[nodiscard]] std::vector<std::string> text_attribute(const std::string& name) const;

  /// Refuses the file, blaming `part`, unless `sound`.
  void require(bool sound, const std::string& part) const;

 private:
  [[nodiscard]] std::size_t items(const std::string& path, std::optional<RowRange> range) const;
  void read_numbers(const std::string& path, H5Number number, std::optional<RowRange> range,
                    void* values) const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace permsea::io
