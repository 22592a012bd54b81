// A matrix as read to the study's expression: one row a gene, in byte order.
#pragma once

#include <string>

#include "core/study.hpp"
#include "input/matrix.hpp"
#include "study/sources.hpp"

namespace permsea::study {

/// Fills the genes, samples and expression of `study`, in the memory of `matrix`.
/// Throws InputError for a value that is infinite or absurdly large.
void adopt_matrix(input::Matrix matrix, const std::string& file, Sources& sources, Study& study);

}  // namespace permsea::study
