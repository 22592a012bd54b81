#include "io/record/matrices.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "io/record/layout.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

Matrices::Matrices(const std::filesystem::path& folder, const Study& study, unsigned threads)
    : study_(study),
      threads_(threads),
      nes_(folder / nes_name),
      padj_(folder / padj_name),
      cells_(2 * study.tested_sets.size(), folder, threads) {}

std::vector<AtomicFile*> Matrices::write() {
  write(nes_, 0);
  write(padj_, study_.tested_sets.size());
  return {&nes_, &padj_};
}

void Matrices::write(AtomicFile& file, std::size_t first_column) const {
  Tsv header(Tsv::Formulas::defuse);
  header.cell("set");
  for (const auto& contrast : study_.contrasts) header.cell(contrast.name);
  header.end_row();
  file.append(header.text());

  const std::vector<std::uint32_t>& sets = study_.tested_sets;
  const std::size_t contrasts = cells_.rows();
  const std::size_t block_rows = 65536 / (contrasts + 1) + 1;
  for (std::size_t start = 0; start < sets.size(); start += block_rows * threads_) {
    std::vector<Tsv> blocks(
        std::min<std::size_t>(threads_, (sets.size() - start - 1) / block_rows + 1),
        Tsv(Tsv::Formulas::defuse));
    parallel_for(blocks.size(), threads_, [&](std::size_t index, unsigned) {
      const std::size_t first = start + index * block_rows;
      const std::size_t count = std::min(block_rows, sets.size() - first);
      const std::vector<double> cells = cells_.columns(first_column + first, count);
      Tsv block(Tsv::Formulas::defuse);
      for (std::size_t row = 0; row < count; ++row) {
        block.cell(study_.sets.names[sets[first + row]]);
        for (const double cell : std::span(cells).subspan(row * contrasts, contrasts))
          block.cell(cell);
        block.end_row();
      }
      blocks[index] = std::move(block);
    });
    for (const Tsv& block : blocks) file.append(block.text());
  }
  file.start_sync();
}

}  // namespace permsea::io
