// The procedure of `overlap`. It has no null to draw, so it needs no engine, rank or checkpoint.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "core/overlap.hpp"

namespace permsea::analysis {

/// Calls add(results) with those of a few lists at a time, in order, on the caller's thread.
/// Throws Cancelled soon after `stop` is set.
void test_lists(const ListStudy& study, Adjust adjust, unsigned threads,
                const std::atomic<bool>& stop,
                const std::function<void(std::vector<ListResult>)>& add);

}  // namespace permsea::analysis
