// An open OpenCL device: the one place that builds programs, holds buffers and launches kernels.
// Every failure is a RunError.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "engine/engine.hpp"

namespace permsea::engine {

/// A buffer lasts as long as its session, and is replaced only when a larger one of its name is
/// needed: allocating on a GPU takes longer than a small run.
struct Buffer {
  std::string name;
};

struct Program {
  std::size_t index = 0;
};

/// A buffer or a number, for a kernel.
struct Argument {
  Argument(const Buffer& passed) : buffer(&passed) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Argument(Number number) : size(sizeof number) {
    std::memcpy(bytes.data(), &number, size);
  }
  const Buffer* buffer = nullptr;
  std::array<char, 8> bytes = {};
  std::size_t size = 0;
};

/// How many groups a launch has, and how many items each, in two dimensions.
struct Grid {
  std::array<std::size_t, 2> groups;
  std::array<std::size_t, 2> items;
};

[[nodiscard]] inline Grid line_of(std::size_t groups, std::size_t items) {
  return {{groups, 1}, {items, 1}};
}

struct Define {
  Define(const std::string& name, u64 value) : Define(name, std::to_string(value)) {}
  Define(const std::string& name, const std::string& text)
      : line("#define " + name + " " + text + "\n") {}
  std::string line;
};

class Session {
 public:
  explicit Session(const DeviceInfo& device);
  ~Session();

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] DeviceTimes times() const { return times_; }

  /// Starts to build `source` after the shared headers, once for each set of `defines`. If that
  /// fails, the first launch throws an error with the compiler's log.
  [[nodiscard]] Program build(const std::string& source, const std::vector<Define>& defines);

  /// Calls `action`, and returns the index of each program that it asked build() for.
  [[nodiscard]] std::vector<std::size_t> programs_requested_by(const std::function<void()>& action);

  Buffer reserve(const std::string& name, u64 bytes);
  Buffer zeros(const std::string& name, u64 bytes);

  template <class Value>
  Buffer upload(const std::string& name, const std::vector<Value>& values) {
    return write(name, values.data(), values.size() * sizeof(Value));
  }
  /// Fills `values`, at their present size.
  template <class Value>
  void download(const Buffer& buffer, std::vector<Value>& values) {
    read(buffer, values.data(), values.size() * sizeof(Value));
  }

  void launch(Program program, const char* kernel, const Grid& grid,
              std::initializer_list<Argument> arguments);

  /// How many launches have not been waited for.
  [[nodiscard]] std::size_t queued() const;

  /// Waits for the first `count` of them, or all, and returns the seconds that they ran.
  double finish(std::size_t count);
  double finish() { return finish(queued()); }

 private:
  Buffer write(const std::string& name, const void* data, u64 bytes);
  void read(const Buffer& buffer, void* data, u64 bytes);

  struct Handles;
  DeviceInfo device_;
  DeviceTimes times_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace permsea::engine
