// A tree of named arrays, in an HDF5 file or a Zarr folder, read without trusting it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/arrays/number_type.hpp"
#include "permsea/error.hpp"

namespace permsea::io {

/// Rows, or columns, [first, first + count) of an array.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// What an array holds, and how it is stored.
struct ArrayLayout {
  /// `real32` is floating point of at most single precision. `truth` is any enumeration.
  enum class Kind : std::uint8_t { text, integer, real32, real64, truth, other };

  Kind kind = Kind::other;
  std::vector<std::size_t> shape;
  std::vector<std::size_t> chunk;  ///< Empty if it is stored in one piece.
};

/// Every member throws InputError, ending in the remedy, if the file is not as expected or has
/// changed since it was opened. Any may be called from several threads at once.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  [[nodiscard]] virtual bool has(const std::string& path) const = 0;
  [[nodiscard]] virtual bool has_group(const std::string& path) const = 0;
  /// The names in a group, in order.
  [[nodiscard]] virtual std::vector<std::string> children(const std::string& path) const = 0;
  [[nodiscard]] virtual const ArrayLayout& layout(const std::string& path) const = 0;
  [[nodiscard]] std::size_t rows(const std::string& path) const {
    return select(path, {}, {}).rows.count;
  }

  /// Part of a 1-D or 2-D array, by row, converted to T. All of it unless told.
  template <class T>
  [[nodiscard]] std::vector<T> numbers(const std::string& path, std::optional<RowRange> range = {},
                                       std::optional<RowRange> columns = {}) const {
    const Part part = select(path, range, columns);
    std::vector<T> values(part.items());
    read_numbers(path, number_type<T>(), part, values.data());
    return values;
  }
  /// The same, into memory that is used again.
  template <class T>
  void read_into(const std::string& path, RowRange range, std::vector<T>& values) const {
    const Part part = select(path, range, {});
    values.resize(part.items());
    read_numbers(path, number_type<T>(), part, values.data());
  }
  [[nodiscard]] std::vector<std::string> text(const std::string& path,
                                              std::optional<RowRange> range = {}) const {
    require(layout(path).kind == ArrayLayout::Kind::text, path);
    return read_text(path, select(path, range, {}));
  }
  /// An attribute that holds one text or several. Empty if `path` has no such text.
  [[nodiscard]] std::vector<std::string> text_attribute(const std::string& name,
                                                        const std::string& path = "/") const {
    return read_attribute(name, path);
  }

  /// Refuses the file as damaged, blaming `part`, unless `sound`.
  void require(bool sound, const std::string& part) const;
  /// "file: path cause"
  [[nodiscard]] InputError error(const std::string& path, const std::string& cause) const;
  [[nodiscard]] const std::string& name() const { return name_; }

 protected:
  /// A 1-D array has one column.
  struct Part {
    RowRange rows;
    RowRange columns;

    [[nodiscard]] std::size_t items() const { return rows.count * columns.count; }
  };

  ArrayFile(std::string name, std::string remedy)
      : name_(std::move(name)), remedy_(std::move(remedy)) {}

  virtual void read_numbers(const std::string& path, NumberType type, Part part,
                            void* values) const = 0;
  [[nodiscard]] virtual std::vector<std::string> read_text(const std::string& path,
                                                           Part part) const = 0;
  [[nodiscard]] virtual std::vector<std::string> read_attribute(const std::string& name,
                                                                const std::string& path) const = 0;
  [[nodiscard]] virtual bool has_changed() const = 0;
  /// Call it after a read, since what was read is then known to be of the file that was opened.
  void require_unchanged() const;
  [[nodiscard]] const std::string& remedy() const { return remedy_; }

 private:
  [[nodiscard]] Part select(const std::string& path, std::optional<RowRange> rows,
                            std::optional<RowRange> columns) const;

  std::string name_;
  std::string remedy_;
};

/// The file's size and time of writing. Nothing if it is not there.
[[nodiscard]] std::optional<std::pair<std::uint64_t, std::int64_t>> stamp_of(
    const std::string& path);

}  // namespace permsea::io
