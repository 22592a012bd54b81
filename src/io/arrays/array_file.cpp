#include "io/arrays/array_file.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace permsea::io {

void ArrayFile::require_unchanged() const {
  if (!has_changed()) return;
  throw InputError(name_ + " was changed while it was being read",
                   "Let whatever writes it finish, and run the command again.");
}

void ArrayFile::require(bool sound, const std::string& part) const {
  if (sound) return;
  require_unchanged();
  throw InputError(fmt::format("{} is damaged: cannot read {}", name_, part), remedy_);
}

InputError ArrayFile::error(const std::string& path, const std::string& cause) const {
  return {fmt::format("{}: {} {}", name_, path, cause), remedy_};
}

ArrayFile::Part ArrayFile::select(const std::string& path, std::optional<RowRange> rows,
                                  std::optional<RowRange> columns) const {
  const std::vector<std::size_t>& shape = layout(path).shape;
  require(shape.size() == 1 || shape.size() == 2, path);
  const auto within = [&](std::optional<RowRange> wanted, std::size_t whole) {
    const RowRange chosen = wanted.value_or(RowRange{0, whole});
    require(chosen.first <= whole && chosen.count <= whole - chosen.first, path);
    return chosen;
  };
  return {within(rows, shape[0]), within(columns, shape.size() == 2 ? shape[1] : 1)};
}

std::optional<std::pair<std::uint64_t, std::int64_t>> stamp_of(const std::string& path) {
  std::error_code unknown;
  const std::uint64_t bytes = std::filesystem::file_size(path, unknown);
  const auto written = std::filesystem::last_write_time(path, unknown);
  if (unknown) return std::nullopt;
  return {{bytes, written.time_since_epoch().count()}};
}

}  // namespace permsea::io
