#include "analysis/overlap_run.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "nulls/hypergeometric/tester.hpp"

namespace permsea::analysis {

void test_lists(const ListStudy& study, Adjust adjust, unsigned threads,
                const std::atomic<bool>& stop,
                const std::function<void(std::vector<ListResult>)>& add) {
  constexpr std::size_t rows_worth_a_thread = 50'000;
  const nulls::OverlapTester tester(study, adjust);
  const std::size_t lists = study.contrasts.size();
  const std::size_t block = threads * (rows_worth_a_thread / study.tested_sets.size() + 1);
  for (std::size_t first = 0; first < lists; first += block) {
    if (stop) throw Cancelled();
    std::vector<ListResult> results(std::min(block, lists - first));
    parallel_for(results.size(), threads,
                 [&](std::size_t i, unsigned) { results[i] = tester.test(first + i); });
    add(std::move(results));
  }
}

}  // namespace permsea::analysis
