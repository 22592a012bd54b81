#include "io/record/screen_table.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/screen_adjustment.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

void ScreenTable::add(const EncodedResults& results) {
  constexpr std::size_t most_lines = 8192;
  std::string_view text = results.table;
  for (std::span pvals = results.row_pvals; !pvals.empty();) {
    const auto some = pvals.first(std::min(most_lines, pvals.size()));
    std::size_t bytes = 0;
    for (std::size_t line = 0; line < some.size(); ++line) bytes = text.find('\n', bytes) + 1;
    held_.write(end_, some);
    held_.write(end_ + some.size_bytes(), std::span(text).first(bytes));
    parts_.push_back({std::exchange(end_, end_ + some.size_bytes() + bytes), some.size(), bytes});
    text.remove_prefix(bytes);
    pvals = pvals.subspan(some.size());
  }
  for (const auto* pvals : {&results.row_pvals, &results.other_pvals})
    pvals_.insert(pvals_.end(), pvals->begin(), pvals->end());
}

void ScreenTable::finish(
    unsigned threads,
    const std::function<void(std::string_view, const std::vector<double>&)>& take) {
  const ScreenAdjustment adjust(std::move(pvals_));
  take({}, {});
  for (std::size_t first = 0; first < parts_.size(); first += threads) {
    const std::size_t count = std::min<std::size_t>(threads, parts_.size() - first);
    std::vector<Tsv> tables(count, Tsv(Tsv::Formulas::keep));
    std::vector<std::vector<double>> padjs(count);
    parallel_for(count, threads, [&](std::size_t i, unsigned) {
      const Part& part = parts_[first + i];
      std::string text(part.bytes, '\0');
      padjs[i].resize(part.lines);
      held_.read(part.offset, std::span(padjs[i]));
      held_.read(part.offset + part.lines * sizeof(double), std::span(text));
      held_.discard(part.offset, part.lines * sizeof(double) + part.bytes);
      std::string_view left = text;
      for (double& p : padjs[i]) {
        const std::size_t end = left.find('\n');
        tables[i].verbatim(left.substr(0, end));
        tables[i].row(p = adjust(p));
        left.remove_prefix(end + 1);
      }
    });
    for (std::size_t i = 0; i < count; ++i) take(tables[i].text(), padjs[i]);
  }
}

}  // namespace permsea::io
