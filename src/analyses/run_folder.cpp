#include "analyses/run_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/record/layout.hpp"
#include "options/identity.hpp"
#include "report/found_files.hpp"
#include "report/ownership.hpp"

namespace permsea::analyses {

namespace fs = std::filesystem;

bool starts_with(const Path& file, std::string_view text) {
  return report::contents_of(file, text.size()) == text;
}

bool RunFolder::is_input(const Path& file) const {
  return std::ranges::any_of(inputs_, [&](const std::string& input) {
    std::error_code unknown;
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, file, unknown);
  });
}

void RunFolder::claim(const std::string& subcommand, const std::vector<std::string>& outputs,
                      bool with_report, std::span<const InputFile> inputs) {
  own_ = &analysis_named(subcommand);
  with_report_ = with_report;
  for (const std::string& name : outputs) outputs_.push_back(path_ / name);
  if (with_report) outputs_.push_back(path_ / io::report_name);
  for (const InputFile& input : inputs) inputs_.push_back(input.name);
  const auto refuse = [](const Path& file, const std::string& cause) {
    throw InputError(file.string() + " " + cause, fmt::format("Move it, {}", fresh_start));
  };

  std::vector<Path> at_risk = outputs_;
  for (const Analysis* analysis : all_analyses())
    std::ranges::copy(analysis->contents_of(path_).checkpoints, std::back_inserter(at_risk));
  for (const Path& file : at_risk) {
    if (!is_input(file)) continue;
    throw InputError(file.string() + " is an input of this run, which would replace it",
                     "Rename it, or choose another `out`.");
  }
  if (use_ == Use::overwrite) return;

  std::vector<Path> replaceable;
  for (const Analysis* analysis : all_analyses()) {
    Contents found = analysis->contents_of(path_);
    const Path sign =
        found.results.empty() && !found.checkpoints.empty() ? found.checkpoints[0] : found.results;
    if (use_ == Use::resume && analysis == own_) {
      replaceable = std::move(found.outputs);
      if (report::is_own_report(path_ / io::report_name))
        replaceable.push_back(path_ / io::report_name);
    } else if (!sign.empty() && use_ == Use::new_run) {
      throw InputError(sign.string() + " is there already",
                       "Choose another folder, or pass `overwrite` to replace the run in it.");
    } else if (!sign.empty()) {
      refuse(sign, found.analysis.empty() ? "is of another analysis"
                                          : "was written with the subcommand " + found.analysis);
    }
  }
  for (const Path& file : outputs_) {
    if (fs::exists(fs::symlink_status(file)) && std::ranges::count(replaceable, file) == 0)
      refuse(file, "is there already, and is not from a run that can be resumed");
  }
}

void RunFolder::clear() const {
  const auto is_spared = [&](const Path& file) { return is_input(file); };
  // Figures and exports of results that are only written again, or extended, may stay.
  if (use_ == Use::overwrite) report::remove_derived(path_, is_spared);
  for (const Analysis* analysis : all_analyses()) {
    const Contents found = analysis->contents_of(path_);
    for (const Path& file : found.outputs) {
      const bool is_of_a_run = !found.results.empty() || use_ == Use::overwrite;
      if (is_of_a_run && std::ranges::count(outputs_, file) == 0 && !is_spared(file))
        fs::remove(file);
    }
    if (analysis == own_ && keeps_checkpoints_) continue;
    for (const Path& file : found.checkpoints) fs::remove(file);
  }
}

void RunFolder::drop_report() const {
  if (report::is_own_report(path_ / io::report_name)) fs::remove(path_ / io::report_name);
}

void RunFolder::write_report(unsigned threads) const {
  drop_report();
  if (!with_report_) return;
  report::ReportRequest request;
  request.folder = path_;
  request.overwrite = true;
  request.threads = threads;
  own_->report(request);
}

}  // namespace permsea::analyses
