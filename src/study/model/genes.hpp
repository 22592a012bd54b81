// The genes that a model can test, and their log values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "study/assembly.hpp"

namespace permsea::study {

/// Filters the counts of `samples` for `needed`, as samples_needed() gives it, and replaces them
/// by log-CPM. Records their library sizes and factors, and returns the genes that pass.
/// Throws InputError if too little is left.
[[nodiscard]] std::vector<std::uint32_t> normalise_counts(std::span<const std::uint32_t> samples,
                                                          double needed, const std::string& subject,
                                                          const Assembly& assembly, Study& study);

/// The genes whose log values can test `contrast`. Throws InputError if there are none.
[[nodiscard]] std::vector<std::uint32_t> measured_genes(const Contrast& contrast,
                                                        const Assembly& assembly,
                                                        const Study& study);

}  // namespace permsea::study
