// The files in this folder are compiled twice, as C++ and as OpenCL C, so that the host and every
// device compute from one source. They use only operations that IEEE 754 defines to the last bit.
// This file gives the two languages one vocabulary.

#ifdef __OPENCL_VERSION__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define SHARED static inline
#define GLOBAL __global
#define PREFETCH(address) prefetch(address, 1)
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef ulong u64;

SHARED u64 bits_of_double(double x) { return as_ulong(x); }
SHARED double double_of_bits(u64 x) { return as_double(x); }
SHARED u32 bits_of_float(float x) { return as_uint(x); }
SHARED float float_of_bits(u32 x) { return as_float(x); }

#else

// Inlined by force, so that a loop over one of these is vectorised for the caller's instruction
// set.
#define SHARED [[gnu::always_inline]] inline
#define GLOBAL
#define PREFETCH(address) __builtin_prefetch(address)
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using std::fabs;
using std::sqrt;

SHARED u64 bits_of_double(double x) { return __builtin_bit_cast(u64, x); }
SHARED double double_of_bits(u64 x) { return __builtin_bit_cast(double, x); }
SHARED u32 bits_of_float(float x) { return __builtin_bit_cast(u32, x); }
SHARED float float_of_bits(u32 x) { return __builtin_bit_cast(float, x); }

#endif

SHARED double larger(double a, double b) { return a > b ? a : b; }
SHARED double smaller(double a, double b) { return a < b ? a : b; }
