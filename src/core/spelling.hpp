// The ways in which one identifier is written.
#pragma once

#include <string>
#include <string_view>

namespace permsea {

/// "ENSG00000141510" for "ENSG00000141510.17", and "1200" for "1200.0". Other names stay whole.
[[nodiscard]] std::string_view without_suffix(std::string_view name);

/// What the spellings of `name` that match loosely have in common.
[[nodiscard]] std::string loose_key(std::string_view name);

/// True for what tables hold in place of a gene: nothing, NA, a dash, or an error such as #N/A.
[[nodiscard]] bool names_no_gene(std::string_view name);

}  // namespace permsea
