#include "analyses/enrichment/top_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/verdict.hpp"

namespace permsea::analyses {
namespace {

constexpr std::size_t top_rows = 10;

std::string number(double value, fmt::format_string<double&> format) {
  return std::isnan(value) ? "NA" : fmt::format(format, value);
}

}  // namespace

void TopSets::consider(const Study& study, std::span<const ContrastResult> results) {
  std::vector<Entry> entries;
  for (const ContrastResult& result : results) {
    const std::vector<std::uint32_t> order = best_first(result.rows);
    for (std::uint32_t place = 0; place < std::min(top_rows, order.size()); ++place) {
      const SetResult& row = result.rows[order[place]];
      entries.push_back(
          {study.contrasts[result.contrast].name, study.sets.titles[row.set], place, row});
    }
  }
  consider(entries, results.size());
}

void TopSets::consider(std::span<const Entry> entries, std::size_t contrasts) {
  contrasts_ += contrasts;
  best_.insert(best_.end(), entries.begin(), entries.end());
  std::ranges::stable_sort(best_, {}, [](const Entry& entry) {
    return std::tuple(verdict_of(entry.row), entry.place, entry.row.log10_pval);
  });
  best_.resize(std::min(top_rows, best_.size()));
}

bool TopSets::is_robust() const {
  return !best_.empty() && !std::isnan(best_.front().row.padj_robust);
}

std::string TopSets::table() const {
  constexpr const char* layout = "{:>5} {:>6} {:>6} {:>9} {:>9}{} {:>8}  {}\n";
  const auto robust = [&](const std::string& cell) {
    return is_robust() ? fmt::format(" {:>11}", cell) : "";
  };
  std::string text = fmt::format(layout, "size", "es", "nes", "pval", "padj", robust("padj_robust"),
                                 "fdr", contrasts_ > 1 ? "set (contrast)" : "set");
  for (const auto& [contrast, set, place, row] : best_) {
    text += fmt::format(layout, row.size, number(row.es, "{:.3f}"), number(row.nes, "{:.2f}"),
                        number(row.pval, "{:.2g}"), number(row.padj, "{:.2g}"),
                        robust(number(row.padj_robust, "{:.2g}")), number(row.fdr, "{:.2g}"),
                        contrasts_ > 1 ? fmt::format("{} ({})", set, contrast) : set);
  }
  return text;
}

std::string TopSets::advice() const {
  return is_robust() ? "judge by padj_robust; padj, and Broad GSEA's fdr, hold only if genes are "
                       "independent"
                     : "judge by padj; fdr is Broad GSEA's rate, which compares NES across sets "
                       "and can differ widely";
}

}  // namespace permsea::analyses
