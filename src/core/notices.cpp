#include "core/notices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/options.hpp"
#include "core/require.hpp"
#include "core/text.hpp"

namespace permsea {

void Notices::note(const char* code, const std::string& subject, const std::string& text) {
  add({Notice::Level::note, code, subject, text});
}

void Notices::warn(const char* code, const std::string& subject, const std::string& text) {
  add({Notice::Level::warning, code, subject, text});
}

void Notices::add(const Notice& notice) {
  const std::lock_guard lock(mutex_);
  all_.push_back(notice);
  if (listener_) listener_(notice);
}

bool MainNotices::admits(const Notice& notice) {
  // What was compared, the genes and the sets; and what a user who has stopped a run waits to hear.
  static const std::map<std::string, int> kinds = {
      {"direction", 0},   {"filtered-genes", 1}, {"genes-kept", 1}, {"chosen-columns", 1},
      {"chosen-rows", 1}, {"sets-left-out", 2},  {"resuming", 3},   {"control-guides", 3}};
  if (notice.level == Notice::Level::warning || notice.code == "figure") return true;
  if (notice.text.starts_with("probes from")) return false;  // A chip's columns are not the data's.
  const auto kind = kinds.find(notice.code);
  return kind != kinds.end() && !std::exchange(said_[kind->second], true);
}

std::vector<std::string> doubt_codes() {
  return {"alphabetical-list", "cells-as-samples", "class-spelling",   "copied-samples",
          "cut-background",    "cut-list",         "doubtful-values",  "failed-controls",
          "few-controls",      "level-contrast",   "log-zeros",        "no-residuals",
          "numbers-as-labels", "other-species",    "p-value-list",     "repeated-subjects",
          "sample-order",      "thousands-points", "unfiltered-table", "unmatched-collection",
          "unranked-list"};
}

std::optional<InputError> Notices::refusal(const char* code, const std::string& subject,
                                           const std::string& cause,
                                           const std::string& remedy) const {
  PERMSEA_REQUIRE(std::ranges::count(doubt_codes(), code) == 1);
  if (std::ranges::count(allowed_, code) > 0) return std::nullopt;
  return InputError(subject.empty() ? cause : subject + ": " + cause,
                    fmt::format("{} To go on regardless, pass `allow={}`.", remedy, code));
}

void Notices::doubt(const char* code, const std::string& subject, const std::string& cause,
                    const std::string& remedy) {
  if (const auto error = refusal(code, subject, cause, remedy)) throw InputError(*error);
  warn(code, subject, cause);
}

std::vector<Notice> Notices::all() const {
  const std::lock_guard lock(mutex_);
  return all_;
}

std::vector<std::string> Notices::lines() const {
  std::vector<std::string> lines;
  for (const Notice& notice : all()) lines.push_back(with_flags(notice.line()));
  return lines;
}

std::string examples(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 5);
  std::vector<std::string> first;
  for (const std::string& name : names.first(shown))
    first.push_back(name.size() > 300 ? quote(name) : name);
  return fmt::format("{}{}", fmt::join(first, ", "), shown < names.size() ? ", ..." : "");
}

std::string with_commas(std::size_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace permsea
