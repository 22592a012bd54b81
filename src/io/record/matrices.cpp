#include "io/record/matrices.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

Matrices::Matrices(const Study& study) : study_(study), columns_(study.contrasts.size()) {}

void Matrices::add(const ContrastResult& result) {
  auto& cells = columns_[result.contrast];
  cells.reserve(result.rows.size());
  for (const auto& row : result.rows) cells.push_back({row.set, row.nes, row.padj});
  std::ranges::sort(cells, {}, &Cell::set);
}

void Matrices::write(AtomicFile& nes, AtomicFile& padj, unsigned threads) const {
  std::vector<bool> tested(study_.sets.names.size());
  for (const auto& cells : columns_) {
    for (const Cell& cell : cells) tested[cell.set] = true;
  }
  std::vector<std::uint32_t> sets;
  for (std::uint32_t set = 0; set < tested.size(); ++set) {
    if (tested[set]) sets.push_back(set);
  }
  write(nes, &Cell::nes, sets, threads);
  write(padj, &Cell::padj, sets, threads);
}

void Matrices::write(AtomicFile& file, double Cell::*value, const std::vector<std::uint32_t>& sets,
                     unsigned threads) const {
  Tsv header(Tsv::Formulas::defuse);
  header.cell("set");
  for (const auto& contrast : study_.contrasts) header.cell(contrast.name);
  header.end_row();
  file.append(header.text());

  const std::size_t block_rows = std::max<std::size_t>(65536 / (columns_.size() + 1), 1);
  std::vector<Tsv> blocks((sets.size() + block_rows - 1) / block_rows, Tsv(Tsv::Formulas::defuse));
  parallel_for(blocks.size(), threads, [&](std::size_t index, unsigned) {
    Tsv& block = blocks[index];
    const std::size_t end = std::min(sets.size(), (index + 1) * block_rows);
    for (std::size_t row = index * block_rows; row < end; ++row) {
      block.cell(study_.sets.names[sets[row]]);
      for (const auto& cells : columns_) {
        const auto cell = std::ranges::lower_bound(cells, sets[row], {}, &Cell::set);
        block.cell(cell != cells.end() && cell->set == sets[row] ? (*cell).*value : std::nan(""));
      }
      block.end_row();
    }
  });
  for (const Tsv& block : blocks) file.append(block.text());
}

}  // namespace permsea::io
