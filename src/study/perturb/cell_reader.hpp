// Streams the cells of a screen, and puts their values on a log scale.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "core/labelled_cells.hpp"
#include "study/assembly.hpp"
#include "study/cells.hpp"

namespace permsea::study {

/// A gene that a cell shows.
struct Reading {
  std::uint32_t gene;
  float value;
};

class CellReader {
 public:
  /// Throws InputError if the values are neither counts nor their logarithms.
  CellReader(Matrix features, const ScreenCells& screen, Assembly& assembly);

  /// In byte order.
  [[nodiscard]] const Names& genes() const { return genes_; }
  [[nodiscard]] const std::string& origin() const { return cells_.origin; }
  [[nodiscard]] Values values() const { return values_; }

  /// Calls visit(cell, readings) for the wanted cells, in any order and from several threads.
  void read(const std::function<bool(std::size_t)>& is_wanted,
            const std::function<void(std::size_t, std::span<Reading>)>& visit) const;

  /// Scales counts to `depth` in all, and takes log(1 + x). Values become whole numbers of
  /// 2,048ths, so that no sum of them depends on its order.
  void to_log_scale(std::span<Reading> cell, double depth) const;

 private:
  [[noreturn]] void refuse(double value) const;

  const ScreenCells& screen_;
  unsigned threads_;
  Values values_;
  CellStudy cells_;
  Names genes_;
  Numbers gene_of_feature_;
};

[[nodiscard]] double depth_of(std::span<const Reading> cell);

}  // namespace permsea::study
