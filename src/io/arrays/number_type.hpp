// The numeric types of our HDF5 files, named without including HDF5.
#pragma once

#include <cstdint>
#include <type_traits>

namespace permsea::io {

enum class NumberType : std::uint8_t { u8, u16, i32, u32, i64, u64, f32, f64 };

template <class T>
consteval NumberType number_type() {
  if (std::is_same_v<T, std::uint8_t>) return NumberType::u8;
  if (std::is_same_v<T, std::uint16_t>) return NumberType::u16;
  if (std::is_same_v<T, std::int32_t>) return NumberType::i32;
  if (std::is_same_v<T, std::uint32_t>) return NumberType::u32;
  if (std::is_same_v<T, std::int64_t>) return NumberType::i64;
  if (std::is_same_v<T, std::uint64_t>) return NumberType::u64;
  if (std::is_same_v<T, float>) return NumberType::f32;
  if (std::is_same_v<T, double>) return NumberType::f64;
  throw "no type is listed for T";  // A compile-time error.
}

}  // namespace permsea::io
