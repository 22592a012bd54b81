// A finished results.h5 of `overlap`, read one list at a time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/overlap.hpp"
#include "core/results.hpp"
#include "io/hdf5/h5_reader.hpp"

namespace permsea::io {

/// Throws InputError if the file is missing or damaged. Every index that it returns is in range.
class OverlapFile {
 public:
  explicit OverlapFile(const std::filesystem::path& folder);

  [[nodiscard]] const H5Reader& h5() const { return h5_; }
  [[nodiscard]] const ListStudy& study() const { return study_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// For each list, how many sets are.
  [[nodiscard]] const std::vector<std::uint32_t>& significant() const { return significant_; }

  /// Its best `most` rows, with their genes.
  [[nodiscard]] ListResult result(std::size_t list, std::size_t most = SIZE_MAX) const;
  /// Only those that are significant.
  [[nodiscard]] ListResult significant_rows(std::size_t list) const;

 private:
  void read_lists();

  H5Reader h5_;
  Settings settings_;
  ListStudy study_;
  std::vector<std::uint64_t> row_offsets_;
  std::vector<std::uint32_t> significant_;
};

}  // namespace permsea::io
