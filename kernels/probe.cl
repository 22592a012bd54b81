// probe_arithmetic: the same multiply-adds in single or in double precision, to be timed.

#define MULTIPLY_AND_ADD(Real, Reals)                                   \
  Reals sums = (Reals)(1, 2, 3, 4) * (Real)get_global_id(0);            \
  for (u32 step = 0; step < steps; step += 16) {                        \
    UNROLLED(i, 16) sums = fma(sums, (Reals)0.5f, (Reals)(Real)addend); \
  }                                                                     \
  if (sums.x + sums.y + sums.z + sums.w < 0) *never_written = 1;

__kernel void probe_arithmetic(u32 in_doubles, u32 steps, float addend,
                               __global u32* never_written) {
  if (in_doubles) {
    MULTIPLY_AND_ADD(double, double4)
  } else {
    MULTIPLY_AND_ADD(float, float4)
  }
}

// probe_local_memory: can be built and run only if a group may have WORDS of local memory.
__kernel void probe_local_memory(u32 place, __global u32* never_written) {
  volatile __local u32 words[WORDS];
  words[place] = place;
  if (words[place] != place) *never_written = 1;
}
