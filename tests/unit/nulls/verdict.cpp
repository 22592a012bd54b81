#include "core/verdict.hpp"

#include "catch.hpp"

using namespace permsea;

namespace {

SetResult row_with(double nes, double log10_pval, double padj, double padj_robust = NAN) {
  SetResult row;
  row.es = row.nes = nes;
  row.log10_pval = log10_pval;
  row.padj = padj;
  row.padj_robust = padj_robust;
  return row;
}

}  // namespace

TEST_CASE("the best sets come from both directions, and NES breaks near ties", "[statistics]") {
  const std::vector rows = {
      row_with(1.4, -4, 0.01),    row_with(1.5, -3.9, 0.01), row_with(2.2, -3.5, 0.01),
      row_with(-1.6, -3.4, 0.01), row_with(3, -2.9, 0.04),   row_with(-1.9, -3.3, 0.01),
      row_with(-1.2, -1.5, 0.3),  row_with(-4, -1.4, 0.3),   row_with(1, -0.1, 0.9)};
  CHECK(best_first(rows) == std::vector<std::uint32_t>{2, 5, 1, 3, 0, 4, 6, 8, 7});
}

TEST_CASE("a set that passes only if genes are independent is second best", "[statistics]") {
  const std::vector rows = {row_with(2, -9, 1e-7, 0.2), row_with(1, -1, 0.4, 1),
                            row_with(1.5, -5, 1e-3, 0.05)};
  CHECK(best_first(rows) == std::vector<std::uint32_t>{2, 0, 1});
  CHECK((!is_significant(rows[0]) && !is_significant(rows[1]) && is_significant(rows[2])));
}
