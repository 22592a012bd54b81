// The control cells of one part of a screen: what is usual for each gene, and the pool that null
// lists are drawn from. docs/internals/method.md defines both.
#pragma once

#include <map>
#include <mutex>

#include "core/study.hpp"
#include "study/perturb/cell_reader.hpp"

namespace permsea::study {

/// Of some cells, by the controls' gene.
struct CellSums {
  std::vector<std::uint64_t> sums;
  std::map<std::int32_t, std::uint32_t> cells;  ///< By batch.
};

/// Its steps come in the order of its functions. Those that take a cell are safe from any thread.
class Controls {
 public:
  explicit Controls(const CellReader& reader) : reader_(reader) {}

  /// Keeps a limited number, chosen by their content and so whatever their order.
  void offer(std::span<const Reading> cell, std::int32_t batch);
  void choose_genes();

  /// Puts a cell on the log scale, and keeps the chosen genes, numbered from 0.
  [[nodiscard]] std::span<Reading> measure(std::span<Reading> cell) const;
  /// Takes each control, once measured.
  void add(std::span<const Reading> cell, std::int32_t batch);
  /// `place_of_gene` numbers the reader's genes as the study does.
  void finish(const Numbers& place_of_gene);

  /// The reader's, ascending.
  [[nodiscard]] const Numbers& genes() const { return genes_; }
  [[nodiscard]] const std::shared_ptr<const ControlCells>& pool() const { return pool_; }

  /// Each gene's z, and the null of that list. With `are_controls` the cells are among these.
  [[nodiscard]] std::pair<std::vector<float>, Resampling> compare(const CellSums& level,
                                                                  bool are_controls);

 private:
  struct Batch {
    double cells = 0;
    std::vector<std::uint64_t> sums;
    std::vector<std::uint64_t> squares;
    double variance = 1;  ///< Over all genes, as a share of the usual.
  };

  void fill_pool(ControlCells& pool);
  [[nodiscard]] double widest_noise(std::uint32_t drawn);

  const CellReader& reader_;
  std::mutex mutex_;
  std::multimap<std::uint64_t, std::pair<std::int32_t, std::vector<Reading>>> offered_;
  double depth_ = 0;
  Numbers genes_;
  Numbers place_of_gene_;
  std::map<std::int32_t, Batch> batches_;
  std::vector<double> sds_;
  std::shared_ptr<const ControlCells> pool_;
  std::map<std::uint32_t, double> widest_;  ///< By the cells of a draw.
};

/// Mixes `value` into a checksum.
[[nodiscard]] std::uint64_t mixed(std::uint64_t checksum, std::uint64_t value);

}  // namespace permsea::study
