// Any exception as plain data: what to print, and the status to end with.
#pragma once

#include <functional>
#include <new>
#include <string>

#include "permsea/error.hpp"

namespace permsea {

struct Failure {
  ExitStatus status = ExitStatus::done;
  std::string text;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(status, text);
  }
};

/// Its status is `done` if `work` does not throw.
[[nodiscard]] inline Failure attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    return {error.status(), error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::failed,
            "out of memory\n  Ask for more, or use fewer ranks or threads on each node."};
  } catch (const std::exception& error) {
    return {ExitStatus::failed, error.what()};
  }
}

}  // namespace permsea
