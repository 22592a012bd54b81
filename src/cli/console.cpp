#include "cli/console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <tuple>
#include <utility>

#include "core/clock.hpp"
#include "core/notices.hpp"
#include "core/verdict.hpp"
#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

constexpr std::size_t top_rows = 10;

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string number(double value, fmt::format_string<double&> format) {
  return std::isnan(value) ? "NA" : fmt::format(format, value);
}

/// Control characters in a name from a file could drive the terminal.
std::string for_terminal(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return (c < ' ' && c != '\n') || c == 127; },
      '?');
  return text;
}

}  // namespace

Console::Console(bool quiet, const char* work)
    : quiet_(quiet), work_(work), terminal_(isatty(STDERR_FILENO) != 0), last_shown_(now()) {}

void Console::say(const std::string& line) {
  if (!quiet_) write(line);
}

void Console::say(const Notice& notice) {
  if (!quiet_ || notice.level == Notice::Level::warning) write(with_flags(notice.line()));
}

void Console::write(const std::string& line) {
  end_progress();
  std::fputs((for_terminal(line) + "\n").c_str(), stderr);
}

void Console::end_progress() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(line_open_, false)) std::fputs("\r\033[K", stderr);
}

void Console::progress(const Progress& progress) {
  const std::array things = {"pilot permutations", work_, "p-values to refine",
                             "further permutations for sets in doubt"};
  const auto [stage, done, total] = progress;
  const std::lock_guard lock(mutex_);
  const double time = now();
  if (stage != stage_ || done < done_at_first_) {
    stage_ = stage;
    began_ = time;
    done_at_first_ = done;
  }
  if (quiet_ || done <= done_at_first_ || time - last_shown_ < (terminal_ ? 0.2 : 5)) return;
  last_shown_ = time;
  const double rate = (done - done_at_first_) / (time - began_);
  const std::string line =
      fmt::format("{:.0f}% of {} {}, {:.3g} a second, {} left", std::floor(100 * done / total),
                  total < 1e15 ? with_commas(total) : fmt::format("{:g}", total),
                  things[std::size_t(stage)], rate, duration((total - done) / rate));
  std::fputs((terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
  line_open_ = terminal_;
}

void TopSets::consider(const Study& study, std::span<const ContrastResult> results) {
  std::vector<Entry> entries;
  for (const ContrastResult& result : results) {
    const std::vector<std::uint32_t> order = best_first(result.rows);
    for (std::uint32_t place = 0; place < std::min(top_rows, order.size()); ++place) {
      const SetResult& row = result.rows[order[place]];
      entries.push_back(
          {study.contrasts[result.contrast].name, study.sets.names[row.set], place, row});
    }
  }
  consider(entries, results.size());
}

void TopSets::consider(std::span<const Entry> entries, std::size_t contrasts) {
  contrasts_ += contrasts;
  best_.insert(best_.end(), entries.begin(), entries.end());
  std::ranges::stable_sort(best_, {}, [](const Entry& entry) {
    return std::tuple(verdict_of(entry.row), entry.place, entry.row.log10_pval);
  });
  best_.resize(std::min(top_rows, best_.size()));
}

bool TopSets::is_robust() const {
  return !best_.empty() && !std::isnan(best_.front().row.padj_robust);
}

std::string TopSets::table() const {
  constexpr const char* layout = "{:>5} {:>6} {:>6} {:>9} {:>9}{} {:>8}  {}\n";
  const auto robust = [&](const std::string& cell) {
    return is_robust() ? fmt::format(" {:>11}", cell) : "";
  };
  std::string text = fmt::format(layout, "size", "es", "nes", "pval", "padj", robust("padj_robust"),
                                 "fdr", contrasts_ > 1 ? "set (contrast)" : "set");
  for (const auto& [contrast, set, place, row] : best_) {
    text += fmt::format(layout, row.size, number(row.es, "{:.3f}"), number(row.nes, "{:.2f}"),
                        number(row.pval, "{:.2g}"), number(row.padj, "{:.2g}"),
                        robust(number(row.padj_robust, "{:.2g}")), number(row.fdr, "{:.2g}"),
                        contrasts_ > 1 ? fmt::format("{} ({})", set, contrast) : set);
  }
  return for_terminal(text);
}

std::string TopSets::advice() const {
  return is_robust() ? "judge by padj_robust; padj, and Broad GSEA's fdr, hold only if genes are "
                       "independent"
                     : "judge by padj; fdr is Broad GSEA's rate, which compares NES across sets "
                       "and can differ widely";
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);  // takes the lowest free number
  }
}

bool try_to_print(const std::string& text) {
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0;
}

void print(const std::string& text) {
  if (!try_to_print(text)) throw RunError("standard output cannot be written");
}

}  // namespace permsea::cli
