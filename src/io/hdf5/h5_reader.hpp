// Reads an HDF5 file, ours or another program's, without trusting it.
#pragma once

#include <filesystem>

#include "io/arrays/array_file.hpp"

namespace permsea::io {

/// Links to other files are not followed, and a dataset that claims more values than it stores is
/// refused.
class H5Reader final : public ArrayFile {
 public:
  H5Reader(const std::filesystem::path& file, std::string remedy);
  /// For a file of ours. Also refuses one whose format_version is above `newest_version`.
  H5Reader(const std::filesystem::path& file, std::int64_t newest_version, std::string remedy);
  ~H5Reader() override;

  [[nodiscard]] bool has(const std::string& path) const override;
  [[nodiscard]] bool has_group(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> children(const std::string& path) const override;
  [[nodiscard]] const ArrayLayout& layout(const std::string& path) const override;

 private:
  void read_numbers(const std::string& path, NumberType type, Part part,
                    void* values) const override;
  [[nodiscard]] std::vector<std::string> read_text(const std::string& path,
                                                   Part part) const override;
  [[nodiscard]] std::vector<std::string> read_attribute(const std::string& name,
                                                        const std::string& path) const override;
  [[nodiscard]] bool has_changed() const override;
  [[nodiscard]] std::vector<std::string> copied_text(const std::string& path) const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace permsea::io
