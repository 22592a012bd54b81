// Reads an HDF5 file, ours or another program's, without trusting it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/h5_number.hpp"
#include "permsea/error.hpp"

namespace permsea::io {

/// Rows, or columns, [first, first + count) of a dataset.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// What a dataset holds, and how it is stored.
struct H5Layout {
  /// `real32` is floating point of at most single precision. `truth` is any enumeration.
  enum class Kind : std::uint8_t { text, integer, real32, real64, truth, other };

  Kind kind = Kind::other;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> chunk;  ///< Empty if it is stored in one piece.
};

/// Every member throws InputError, ending in `remedy`, if the file is not as expected, and may be
/// called from several threads at once. Links to other files are not followed, and a dataset that
/// claims more values than it stores is refused.
class H5Reader {
 public:
  H5Reader(const std::filesystem::path& file, std::string remedy);
  /// For a file of ours. Also refuses one whose format_version is above `newest_version`.
  H5Reader(const std::filesystem::path& file, std::int64_t newest_version, std::string remedy);
  ~H5Reader();

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] bool has_group(const std::string& path) const;
  /// The names in a group, in order.
  [[nodiscard]] std::vector<std::string> children(const std::string& path) const;

  [[nodiscard]] const H5Layout& layout(const std::string& path) const;
  [[nodiscard]] std::size_t rows(const std::string& path) const;

  /// Part of a 1-D or 2-D dataset, by row, converted to T. All of it unless told.
  template <class T>
  [[nodiscard]] std::vector<T> numbers(const std::string& path, std::optional<RowRange> range = {},
                                       std::optional<RowRange> columns = {}) const {
    std::vector<T> values(items(path, range, columns));
    read_numbers(path, h5_number<T>(), range, columns, values.data());
    return values;
  }
  /// The same, into memory that is used again.
  template <class T>
  void read_into(const std::string& path, RowRange range, std::vector<T>& values) const {
    values.resize(items(path, range, {}));
    read_numbers(path, h5_number<T>(), range, {}, values.data());
  }
  [[nodiscard]] std::vector<std::string> text(const std::string& path,
                                              std::optional<RowRange> range = {}) const;
  /// An attribute that holds one text or several. Empty if `path` has no such text.
  [[nodiscard]] std::vector<std::string> text_attribute(const std::string& name,
                                                        const std::string& path = "/") const;

  /// Refuses the file as damaged, blaming `part`, unless `sound`.
  void require(bool sound, const std::string& part) const;
  /// "file: path cause"
  [[nodiscard]] InputError error(const std::string& path, const std::string& cause) const;

 private:
  [[nodiscard]] std::size_t items(const std::string& path, std::optional<RowRange> range,
                                  std::optional<RowRange> columns) const;
  void read_numbers(const std::string& path, H5Number number, std::optional<RowRange> range,
                    std::optional<RowRange> columns, void* values) const;
  [[nodiscard]] std::vector<std::string> copied_text(const std::string& path) const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace permsea::io
