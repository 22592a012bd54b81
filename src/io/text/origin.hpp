// The file that errors and notices are about.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "core/input_options.hpp"
#include "core/notices.hpp"
#include "permsea/error.hpp"

namespace permsea::io {

/// It may be copied, to speak of a file that has been closed.
class Origin {
 public:
  /// `options` and `notices` must outlive this and its copies.
  Origin(std::string name, const InputOptions& options, Notices& notices)
      : name_(std::move(name)), options_(&options), notices_(&notices) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// How the file is to be read.
  [[nodiscard]] const InputOptions& options() const { return *options_; }

  /// Records that `flag` suits the layout of this file.
  void applies(const std::string& flag) const { options_->applied.insert(flag); }

  /// "name:line"
  [[nodiscard]] std::string where(std::size_t line) const {
    return name_ + ':' + std::to_string(line);
  }
  [[nodiscard]] InputError error(std::size_t line, const std::string& cause,
                                 const std::string& remedy) const {
    return {where(line) + ": " + cause, remedy};
  }
  [[nodiscard]] InputError error(const std::string& cause, const std::string& remedy) const {
    return {name_ + ": " + cause, remedy};
  }
  void note(const char* code, const std::string& text) const { notices_->note(code, name_, text); }
  void warn(const char* code, const std::string& text) const { notices_->warn(code, name_, text); }
  void doubt(const char* code, const std::string& cause, const std::string& remedy) const {
    notices_->doubt(code, name_, cause, remedy);
  }

 private:
  std::string name_;
  const InputOptions* options_;
  Notices* notices_;
};

}  // namespace permsea::io
