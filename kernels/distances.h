// A running sum followed by its distances from its own highest and lowest points so far (Lindley's
// recursion). A GPU does that in fewer instructions than it takes to compare doubles.

// Distances are multiplied by integers that are simply read as subnormal doubles, which scales them
// by 2^-1074 and spares a conversion. The other factor carries 2^600, and the product 2^-474.
SHARED double minute(u32 value) { return as_double((uint2)(value, 0)); }
#define RAISED 0x1p600
#define LOWERED 0x1p-474
#define RESTORED 0x1p474

// Each is one instruction. In place of zero they leave a subnormal, which any sum then loses.
SHARED double at_least_zero(double x) {
  return as_double((int2)(as_int2(x).x, max(as_int2(x).y, 0)));
}
SHARED double zero_unless(bool kept, double x) {
  return as_double((int2)(as_int2(x).x, kept ? as_int2(x).y : 0));
}
