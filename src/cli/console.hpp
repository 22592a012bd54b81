// What rank 0 prints while it works.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/notices.hpp"
#include "permsea/control.hpp"

namespace permsea::cli {

/// Standard error. On a terminal progress is one line, redrawn; otherwise a plain line now and
/// then.
class Console {
 public:
  /// `work` is what the main stage counts.
  Console(bool quiet, bool verbose, const char* work);
  ~Console() { end_progress(); }

  /// When quiet, only warnings get through. Safe from any thread.
  void say(const std::string& line);
  void say(const Notice& notice);

  /// The rate and the time left are those since the stage began.
  void progress(const Progress& progress);
  void end_progress();

 private:
  bool is_worth_a_line(const Notice& note);
  void write(const std::string& line);

  bool quiet_;
  bool verbose_;
  MainNotices main_;
  const char* work_;
  bool terminal_;
  std::mutex mutex_;
  bool line_open_ = false;
  double last_shown_;
  std::optional<Progress::Stage> stage_;
  double began_ = 0;
  double done_at_first_ = 0;
};

/// Opens whichever of the three standard streams is closed, so that no file takes its place and
/// receives what is printed. Writing to it still fails.
void reserve_standard_streams();

/// Whether standard output took it.
[[nodiscard]] bool try_to_print(const std::string& text);

/// Throws RunError if standard output cannot take it.
void print(const std::string& text);

}  // namespace permsea::cli
