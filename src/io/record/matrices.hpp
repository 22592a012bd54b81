// nes.tsv and padj.tsv: a row for each set that was tested anywhere, a column for each contrast.
#pragma once

#include <filesystem>
#include <span>

#include "core/study.hpp"
#include "io/atomic_file.hpp"
#include "io/lists/turned_table.hpp"

namespace permsea::io {

class Matrices {
 public:
  /// `study` must outlive this.
  Matrices(const std::filesystem::path& folder, const Study& study, unsigned threads);

  /// Takes EncodedResults::matrix_rows, in the order of the contrasts.
  void add(std::span<const double> rows) { cells_.append(rows); }

  /// Returns the two files, which are yet to be synced and committed.
  [[nodiscard]] std::vector<AtomicFile*> write();

 private:
  void write(AtomicFile& file, std::size_t first_column) const;

  const Study& study_;
  unsigned threads_;
  AtomicFile nes_;
  AtomicFile padj_;
  TurnedTable cells_;
};

}  // namespace permsea::io
