// Everything that was dropped, merged or inferred: said at once, and kept for the results.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "permsea/notice.hpp"

namespace permsea {

/// Safe to use from several threads.
class Notices {
 public:
  /// `listener` gets each notice as it is added.
  explicit Notices(std::function<void(const Notice&)> listener = {})
      : listener_(std::move(listener)) {}

  /// `code` must be listed in docs/notices.md. `subject` may be empty.
  void note(const char* code, const std::string& subject, const std::string& text);
  void warn(const char* code, const std::string& subject, const std::string& text);
  void add(const Notice& notice);

  [[nodiscard]] std::vector<Notice> all() const;
  /// Each as the command line words it.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  std::function<void(const Notice&)> listener_;
  mutable std::mutex mutex_;
  std::vector<Notice> all_;
};

/// "A, B, C, D, E, ..." : up to five of `names`.
[[nodiscard]] std::string examples(std::span<const std::string> names);

/// "1 gene", "12,000 genes". `noun` must take a plain s.
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);

/// "12,000"
[[nodiscard]] std::string with_commas(std::size_t count);

}  // namespace permsea
