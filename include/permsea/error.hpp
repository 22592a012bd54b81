// The failures that end an analysis, each with the status that the command line would exit with.
#pragma once

#include <stdexcept>
#include <string>

namespace permsea {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// what() is the whole message: where and what on its first line, then the remedy, indented.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& cause, const std::string& remedy = {})
      : std::runtime_error(remedy.empty() ? cause : cause + "\n  " + remedy), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// The user can mend it by changing the data or an option.
class InputError : public Error {
 public:
  InputError(const std::string& cause, const std::string& remedy)
      : Error(ExitStatus::bad_input, cause, remedy) {}
};

/// The machine let the run down: a disk, a device, a link.
class RunError : public Error {
 public:
  explicit RunError(const std::string& cause, const std::string& remedy = {})
      : Error(ExitStatus::failed, cause, remedy) {}
};

/// The caller asked for the analysis to stop.
class Cancelled : public Error {
 public:
  Cancelled() : Error(ExitStatus::stopped, "the analysis was cancelled") {}
};

}  // namespace permsea
