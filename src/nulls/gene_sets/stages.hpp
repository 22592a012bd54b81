// The stages of the gene-set null: draw a random set of each size, and score it on a fixed list.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/problem.hpp"
#include "engine/inputs.hpp"

namespace permsea::nulls {

/// Makes `problem` one of this null.
void set_list(Problem& problem, engine::RankedList list);

/// These require a problem of this null.
[[nodiscard]] const engine::RankedList& list_of(const Problem& problem);
[[nodiscard]] std::vector<std::uint8_t> pack_gene_sets(const Problem& problem);

[[nodiscard]] Problem unpack_gene_sets(std::span<const std::uint8_t> bytes);

}  // namespace permsea::nulls
