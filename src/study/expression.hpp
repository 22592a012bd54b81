// A matrix as read to the study's expression: one row a gene, in byte order.
#pragma once

#include "core/study.hpp"
#include "study/assembly.hpp"

namespace permsea::study {

/// Fills the genes, samples and expression of `study`, in the memory of `matrix`.
/// Throws InputError for a value that is infinite or absurdly large.
void adopt_matrix(Matrix matrix, Assembly& assembly, Study& study);

}  // namespace permsea::study
