// A matrix as read to the study's expression: one row a gene, in byte order.
#pragma once

#include "core/study.hpp"
#include "study/assembly.hpp"

namespace permsea::study {

/// Fills the genes, samples and expression of `study`, in the memory of `matrix`.
/// Requires Study::model to say what the values are. Throws InputError for a value that is infinite
/// or absurdly large, and as check_expression() does.
void adopt_matrix(Matrix matrix, Assembly& assembly, Study& study);

}  // namespace permsea::study
