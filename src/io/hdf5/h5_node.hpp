// A group or dataset of an HDF5 file that is not trusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "permsea/error.hpp"

namespace permsea::io {

/// Every failure is an InputError that names the file and the path within it. Links to other files
/// are not followed, and a dataset that claims more values than it stores is refused.
class H5Node {
 public:
  /// The root of the file at `file`.
  explicit H5Node(const std::string& file);

  [[nodiscard]] bool is_group() const;
  [[nodiscard]] bool has(const std::string& child) const;
  [[nodiscard]] H5Node operator[](const std::string& child) const;
  [[nodiscard]] std::vector<std::string> children() const;

  /// Empty if there is no such attribute.
  [[nodiscard]] std::string text_attribute(const char* name) const;

  // Datasets.
  [[nodiscard]] std::vector<std::size_t> shape() const;
  /// Whether it holds text, numbers or truth values, in one dimension.
  [[nodiscard]] bool is_column() const;
  /// Requires is_column(). Numbers are written out, and NaN is empty.
  [[nodiscard]] std::vector<std::string> texts() const;
  /// All the numbers of `count` rows, from row `first` on.
  [[nodiscard]] std::vector<double> numbers(std::size_t first, std::size_t count) const;

  [[nodiscard]] InputError error(const std::string& cause) const;

 private:
  using Handle = std::shared_ptr<const std::int64_t>;

  H5Node(std::string file, std::string path, std::int64_t id);
  /// Takes charge of an identifier. Throws if the call that should have made it failed.
  [[nodiscard]] Handle own(std::int64_t id) const;
  void require(std::int64_t status) const;
  template <typename Read>
  std::vector<std::string> read_texts(std::int64_t type, std::size_t count, Read read) const;

  std::string file_;
  std::string path_;
  Handle id_;
};

}  // namespace permsea::io
