// The numeric types of our HDF5 files, named without including HDF5.
#pragma once

#include <cstdint>
#include <type_traits>

namespace permsea::io {

enum class H5Number : std::uint8_t { u8, u16, i32, u32, i64, u64, f32, f64 };

template <class T>
consteval H5Number h5_number() {
  if (std::is_same_v<T, std::uint8_t>) return H5Number::u8;
  if (std::is_same_v<T, std::uint16_t>) return H5Number::u16;
  if (std::is_same_v<T, std::int32_t>) return H5Number::i32;
  if (std::is_same_v<T, std::uint32_t>) return H5Number::u32;
  if (std::is_same_v<T, std::int64_t>) return H5Number::i64;
  if (std::is_same_v<T, std::uint64_t>) return H5Number::u64;
  if (std::is_same_v<T, float>) return H5Number::f32;
  if (std::is_same_v<T, double>) return H5Number::f64;
  throw "no HDF5 type is listed for T";  // A compile-time error.
}

}  // namespace permsea::io
