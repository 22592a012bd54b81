// nes.tsv and padj.tsv: a row for each set that was tested anywhere, a column for each contrast.
#pragma once

#include <cstdint>
#include <vector>

#include "core/results.hpp"
#include "io/atomic_file.hpp"

namespace permsea::io {

class Matrices {
 public:
  explicit Matrices(const Study& study);

  /// May be called for different contrasts at once.
  void add(const ContrastResult& result);

  void write(AtomicFile& nes, AtomicFile& padj, unsigned threads) const;

 private:
  struct Cell {
    std::uint32_t set;
    double nes;
    double padj;
  };

  void write(AtomicFile& file, double Cell::*value, const std::vector<std::uint32_t>& sets,
             unsigned threads) const;

  const Study& study_;
  std::vector<std::vector<Cell>> columns_;  // Ascending by set.
};

}  // namespace permsea::io
