// Marks a function of plain loops, to be compiled for wider vectors too and chosen as the program
// loads. No operation is fused or reordered, so every version gives the same bits. The function
// must not throw.
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define PERMSEA_WIDE_VECTORS __attribute__((target_clones("default", "avx2", "avx512f")))
#else
#define PERMSEA_WIDE_VECTORS
#endif
