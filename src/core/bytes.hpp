// Structs to bytes and back, for messages and checkpoints.
//
// A struct that is not plain data lists its members in `template <class Io> void fields(Io& io)`.
// Counts are mostly zero or small, so vectors of them are packed as variable-length integers.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "permsea/error.hpp"

namespace permsea {

using Bytes = std::vector<std::uint8_t>;

class Packer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  [[nodiscard]] Bytes take() { return std::move(bytes_); }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_same_v<Value, std::vector<std::uint64_t>>) {
      put_counts(value);
    } else if constexpr (requires { value.capacity(); }) {
      put_integer(value.size());
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        put_raw(value.data(), value.size() * sizeof(value[0]));
      } else {
        for (const auto& element : value) put(element);
      }
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      put_raw(&value, sizeof value);
    } else {
      const_cast<Value&>(value).fields(*this);
    }
  }
  void put_raw(const void* data, std::size_t size);
  void put_integer(std::uint64_t value);
  void put_counts(const std::vector<std::uint64_t>& counts);

  Bytes bytes_;
};

/// Throws RunError if the bytes end too soon.
class Unpacker {
 public:
  explicit Unpacker(std::span<const std::uint8_t> bytes) : rest_(bytes) {}
  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

 private:
  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_same_v<Value, std::vector<std::uint64_t>>) {
      get_counts(value);
    } else if constexpr (requires { value.capacity(); }) {
      value.resize(need(get_integer()));
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        get_raw(value.data(), value.size() * sizeof(value[0]));
      } else {
        for (auto& element : value) get(element);
      }
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      get_raw(&value, sizeof value);
    } else {
      value.fields(*this);
    }
  }
  std::size_t need(std::size_t size) const;
  void get_raw(void* data, std::size_t size);
  std::uint64_t get_integer();
  void get_counts(std::vector<std::uint64_t>& counts);

  std::span<const std::uint8_t> rest_;
};

template <class Value>
[[nodiscard]] Bytes pack(const Value& value) {
  Packer packer;
  packer(value);
  return packer.take();
}

template <class Value>
[[nodiscard]] Value unpack(std::span<const std::uint8_t> bytes) {
  Value value{};
  Unpacker{bytes}(value);
  return value;
}

}  // namespace permsea
