// An open OpenCL device: the one place that builds programs, holds buffers and launches kernels.
// Every failure is a RunError, and every call is known to the DriverWatch that it was opened under.
#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "core/device.hpp"
#include "engine/engine.hpp"
#include "engine/opencl/driver_watch.hpp"

namespace permsea::engine {

/// `size` values on the device. Its memory lasts as long as the session, and is replaced only when
/// a larger buffer of the same name is needed: allocating on a GPU takes longer than a small run.
template <class Value>
struct Buffer {
  std::string name;
  u64 size = 0;
};

struct Program {
  std::size_t index = 0;
};

/// A kernel and its parameters, written as a function type that mirrors the kernel's own head. A
/// buffer of the wrong type is then an error at compile time, and numbers take the right width.
template <class Signature>
struct Kernel {
  Program program;
  const char* name = nullptr;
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
  /// It shares the context and the programs of any `sibling`, which another thread may be using.
  explicit Session(const DeviceInfo& device, const Session* sibling = nullptr);
  ~Session();

  /// Sends later copies through page-locked memory, and queues uploads without waiting. A driver
  /// makes other copies one at a time, which holds up sessions that run at once.
  void pin_transfers();

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] DeviceTimes times() const { return times_; }

  /// Starts to build `source` after the shared headers, once for each set of `defines`. If that
  /// fails, the first launch throws an error with the compiler's log.
  [[nodiscard]] Program build(const std::string& source, const std::vector<Define>& defines);

  /// Calls `action`, and returns the index of each program that it asked build() for.
  [[nodiscard]] std::vector<std::size_t> programs_requested_by(const std::function<void()>& action);

  /// Its values are undefined.
  template <class Value>
  Buffer<Value> reserve(const std::string& name, u64 size) {
    reserve_bytes(name, size * sizeof(Value));
    return {name, size};
  }

  template <class Value>
  Buffer<Value> zeros(const std::string& name, u64 size) {
    clear_bytes(name, size * sizeof(Value));
    return {name, size};
  }

  template <class Value>
  Buffer<Value> upload(const std::string& name, const std::vector<Value>& values) {
    write_bytes(name, values.data(), values.size() * sizeof(Value));
    return {name, values.size()};
  }

  /// Waits for every launch first.
  template <class Value>
  [[nodiscard]] std::vector<Value> download(const Buffer<Value>& buffer) {
    std::vector<Value> values(buffer.size);
    read_bytes(buffer.name, values.data(), values.size() * sizeof(Value));
    return values;
  }

  /// The same, into memory that is used again.
  template <class Value>
  void download(const Buffer<Value>& buffer, std::vector<Value>& values) {
    values.resize(buffer.size);
    read_bytes(buffer.name, values.data(), values.size() * sizeof(Value));
  }

  template <class... Parameters>
  void launch(Kernel<void(Parameters...)> kernel, const Grid& grid,
              const std::type_identity_t<Parameters>&... arguments) {
    enqueue(kernel.program, kernel.name, grid, {Argument(arguments)...});
  }

  /// How many launches have not been waited for.
  [[nodiscard]] std::size_t queued() const;

  /// Waits for the first `count` of them, or all, and returns the seconds that they ran.
  double finish(std::size_t count);
  double finish() { return finish(queued()); }

 private:
  /// Refers to a buffer or a number, for the length of one call.
  struct Argument {
    template <class Value>
    explicit Argument(const Buffer<Value>& passed) : buffer(&passed.name) {}
    template <class Number>
    explicit Argument(const Number& passed) : number(&passed), size(sizeof passed) {
      static_assert(std::is_arithmetic_v<Number>);
    }
    const std::string* buffer = nullptr;
    const void* number = nullptr;
    std::size_t size = 0;
  };

  void reserve_bytes(const std::string& name, u64 bytes);
  void clear_bytes(const std::string& name, u64 bytes);
  void write_bytes(const std::string& name, const void* data, u64 bytes);
  void read_bytes(const std::string& name, void* data, u64 bytes);
  void enqueue(Program program, const char* name, const Grid& grid,
               std::initializer_list<Argument> arguments);

  /// Calls `action`, which may use the driver.
  template <class Action>
  auto checked(DriverWatch::Pace pace, Action action);

  struct Handles;
  DeviceInfo device_;
  std::shared_ptr<DriverWatch> watch_;
  DriverWatch::Pace pace_;  ///< Of its launches and copies.
  DeviceTimes times_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace permsea::engine
