// Small input files for tests.
#pragma once

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/notices.hpp"

namespace permsea::test {

using Names = std::vector<std::string>;

/// A temporary folder, and the notices given while its files are read.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "permsea-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) std::abort();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder_); }

  /// Returns the path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& content) const {
    std::string path = folder_ + '/' + name;
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  [[nodiscard]] std::string said() const {
    std::string text;
    for (const std::string& line : notices.lines()) text += line + '\n';
    return text;
  }

  Notices notices;

 private:
  std::string folder_;
};

/// Stands for NaN in expected values, so that they can be compared with ==.
inline constexpr double gap = -999;

inline std::vector<double> with_gaps(std::vector<double> values) {
  for (double& value : values) {
    if (std::isnan(value)) value = gap;
  }
  return values;
}

/// The message of what `action` throws; empty if it does not.
template <typename Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return {};
}

}  // namespace permsea::test

/// Catch2 renamed its substring matcher between versions.
#define CHECK_SAYS(text, part)                         \
  do {                                                 \
    const std::string whole_text = (text);             \
    INFO(whole_text);                                  \
    CHECK(whole_text.find(part) != std::string::npos); \
  } while (false)
