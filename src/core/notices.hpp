// Everything that was dropped, merged or inferred: said at once, and kept for the results.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "permsea/error.hpp"
#include "permsea/notice.hpp"

namespace permsea {

/// Safe to use from several threads.
class Notices {
 public:
  /// `listener` gets each notice as it is added.
  explicit Notices(std::function<void(const Notice&)> listener = {})
      : listener_(std::move(listener)) {}

  /// `code` must be listed in docs/internals/notice-codes.md. `subject` may be empty.
  void note(const char* code, const std::string& subject, const std::string& text);
  void warn(const char* code, const std::string& subject, const std::string& text);
  void add(const Notice& notice);

  /// The doubts that are only warned of. Call it before any notice is added.
  void allow(std::vector<std::string> codes) { allowed_ = std::move(codes); }
  [[nodiscard]] const std::vector<std::string>& allowed() const { return allowed_; }
  /// Why not to go on, unless `code` is allowed. It must be one of doubt_codes().
  [[nodiscard]] std::optional<InputError> refusal(const char* code, const std::string& subject,
                                                  const std::string& cause,
                                                  const std::string& remedy) const;
  /// For what probably makes the results wrong. Throws its refusal(), or else warns.
  void doubt(const char* code, const std::string& subject, const std::string& cause,
             const std::string& remedy);

  [[nodiscard]] std::vector<Notice> all() const;
  /// Each as the command line words it.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  std::function<void(const Notice&)> listener_;
  mutable std::mutex mutex_;
  std::vector<Notice> all_;
  std::vector<std::string> allowed_;
};

/// Picks the notices that are shown unasked: every warning, and at most four notes.
class MainNotices {
 public:
  /// Call it for each notice of a run, in order.
  [[nodiscard]] bool admits(const Notice& notice);

 private:
  std::array<bool, 4> said_ = {};
};

/// What `allow` can name.
[[nodiscard]] std::vector<std::string> doubt_codes();

/// "A, B, C, D, E, ..." : up to five of `names`.
[[nodiscard]] std::string examples(std::span<const std::string> names);

/// "1 gene", "12,000 genes". `noun` must take a plain s.
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);

/// "12,000"
[[nodiscard]] std::string with_commas(std::size_t count);

}  // namespace permsea
