// A running sum can be followed by its distances from its own highest and lowest points so far:
// each step adds to a distance and cuts it off at zero (Lindley's recursion). With the functions
// below, a GPU does that in fewer instructions than it takes to compare doubles.

// An integer's bits read as a double: the integer times 2^-1074, without a conversion instruction.
// We multiply the other factor by TWO_POW_600, so that a product is a normal number, scaled by
// 2^-474. Powers of two round nothing, and TWO_POW_474 restores the result.
SHARED double as_subnormal(u32 value) { return as_double((uint2)(value, 0)); }
#define TWO_POW_600 0x1p600
#define TWO_POW_MINUS_474 0x1p-474
#define TWO_POW_474 0x1p474

// These clear only the high word, which is one integer instruction. In place of zero they thus
// leave a subnormal, far too small to change any sum at the scale of 2^-474.
SHARED double at_least_zero(double x) {
  return as_double((int2)(as_int2(x).x, max(as_int2(x).y, 0)));
}
SHARED double zero_unless(bool kept, double x) {
  return as_double((int2)(as_int2(x).x, kept ? as_int2(x).y : 0));
}
