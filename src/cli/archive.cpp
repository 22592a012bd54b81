#include "cli/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/bytes.hpp"
#include "core/parallel.hpp"
#include "io/run/checkpoint.hpp"
#include "io/run/folder.hpp"

namespace permsea::cli {
namespace {

namespace fs = std::filesystem;

/// Settings in which two runs of one analysis may differ. Files count by their checksums.
constexpr std::string_view incidental[] = {
    "permutations",     "out",        "overwrite",    "quiet",      "no-report", "check",
    "checkpoint-every", "time-limit", "link-timeout", "device",     "threads",   "simd",
    "kernel-shape",     "ranks",      "sets",         "expression", "classes",   "chip"};
constexpr std::string_view checksum_suffix = "-checksum";
constexpr const char* fresh_start = "choose another --out, or pass --overwrite to start afresh.";

void set(Settings& settings, const std::string& name, const std::string& value) {
  for (auto& [key, old] : settings) {
    if (key == name) old = value;
  }
}

const std::string* find(const Settings& settings, std::string_view name) {
  const auto found = std::find_if(settings.begin(), settings.end(),
                                  [&](const auto& s) { return s.first == name; });
  return found == settings.end() ? nullptr : &found->second;
}

u64 permutations_in(const Settings& settings) {
  const std::string* text = find(settings, "permutations");
  return text == nullptr ? 0 : std::strtoull(text->c_str(), nullptr, 10);
}

/// With one spelling for each value, so that 1e4 and 10000 are the same.
Settings settings_in_force(const Invocation& invocation, const Study& study) {
  const Options& options = invocation.options;
  Settings settings = invocation.settings;
  set(settings, "permutations", std::to_string(options.permutations));
  set(settings, "seed", std::to_string(options.seed));
  set(settings, "min-size", std::to_string(options.min_size));
  set(settings, "max-size", std::to_string(options.max_size));
  set(settings, "keep-null", std::to_string(options.keep_null));
  set(settings, "weight", fmt::format("{}", options.weight));
  set(settings, "precision", fmt::format("{}", options.precision));
  set(settings, "metric", std::string(metric_names[std::size_t(study.contrasts.front().metric)]));
  for (const InputFile& input : study.inputs) {
    const std::string name = input.role + std::string(checksum_suffix);
    const std::string* earlier = find(settings, name);
    if (earlier == nullptr) {
      settings.emplace_back(name, input.checksum);
    } else {
      set(settings, name, *earlier + ", " + input.checksum);
    }
  }
  return settings;
}

std::string as_flag(const std::string& name, const std::string& value) {
  if (name == "mode") return "the subcommand " + value;
  if (value.empty() || value == "false") return "no --" + name;
  return value == "true" ? "--" + name : fmt::format("--{} {}", name, value);
}

ContrastState fresh_state(const nulls::Prepared& contrast) {
  ContrastState state;
  state.permutations = contrast.observed.result.permutations;
  state.exhaustive = contrast.observed.result.exhaustive;
  state.pilot = contrast.pilot;
  state.cuts = contrast.problem.cuts;
  state.to_do = {{0, state.in_pilot() ? state.pilot : state.permutations}};
  return state;
}

}  // namespace

Archive::Archive(const Invocation& invocation, const Study& study, Notices& notices)
    : folder_(invocation.run.out),
      settings_(settings_in_force(invocation, study)),
      notices_(notices) {
  if (invocation.run.overwrite) {
    replacing_ = !is_unfinished_copy();
  } else if (const auto checkpoint = io::load_checkpoint(file_of(0))) {
    expect_same(checkpoint->settings, file_of(0));
  } else if (const auto finished = io::settings_of_results(folder_)) {
    expect_same(*finished, folder_ / "results.h5");
  } else if (fs::exists(folder_ / "results.tsv")) {
    throw InputError(fmt::format("{} is there already, and is not from a run that can be resumed",
                                 (folder_ / "results.tsv").string()),
                     fmt::format("Move it, {}", fresh_start));
  }
}

/// A job that is requeued with --overwrite must not lose its own work.
bool Archive::is_unfinished_copy() const {
  const auto is_this_run = [&](const auto& read) {
    try {
      const std::optional<Settings> found = read();
      if (found) expect_same(*found, {});
      return found && permutations_in(*found) == permutations_in(settings_);
    } catch (const InputError&) {
      return false;  // damaged or another analysis, either of which --overwrite replaces
    }
  };
  return is_this_run([&] {
           const auto checkpoint = io::load_checkpoint(file_of(0));
           return checkpoint ? std::optional(checkpoint->settings) : std::nullopt;
         }) &&
         !is_this_run([&] { return io::settings_of_results(folder_); });
}

fs::path Archive::file_of(std::size_t group) const {
  return folder_ / (group == 0 ? "checkpoint.h5" : fmt::format("checkpoint.{}.h5", group + 1));
}

void Archive::expect_same(const Settings& found, const fs::path& file) const {
  const auto compare = [&](const std::string& name) {
    const std::string* theirs = find(found, name);
    const std::string* ours = find(settings_, name);
    if (name.ends_with(checksum_suffix)) {
      if (theirs != nullptr && ours != nullptr && *theirs == *ours) return;
      throw InputError(
          fmt::format("{} was written for other --{} input than this run has", file.string(),
                      name.substr(0, name.size() - checksum_suffix.size())),
          fmt::format("Pass the same files to resume it, {}", fresh_start));
    }
    if (theirs == nullptr || ours == nullptr || *theirs == *ours ||
        std::find(std::begin(incidental), std::end(incidental), name) != std::end(incidental))
      return;
    throw InputError(fmt::format("{} was written with {}, but this run has {}", file.string(),
                                 as_flag(name, *theirs), as_flag(name, *ours)),
                     fmt::format("Use {} to resume it, {}", as_flag(name, *theirs), fresh_start));
  };
  for (const auto& [name, value] : settings_) compare(name);
  for (const auto& [name, value] : found) compare(name);
  if (permutations_in(found) > permutations_in(settings_)) {
    throw InputError(fmt::format("{} is of a run with {}, more than this one asks for",
                                 file.string(), counted(permutations_in(found), "permutation")),
                     fmt::format("Ask for at least as many, {}", fresh_start));
  }
}

std::vector<ContrastState> Archive::resume(std::size_t group,
                                           std::span<const nulls::Prepared> contrasts) {
  std::vector<ContrastState> states(contrasts.size());
  std::transform(contrasts.begin(), contrasts.end(), states.begin(), fresh_state);
  const auto checkpoint = replacing_ ? std::nullopt : io::load_checkpoint(file_of(group));
  if (!checkpoint) return states;
  expect_same(checkpoint->settings, file_of(group));

  u64 reused = 0;
  for (std::size_t i = 0; i < states.size(); ++i) {
    ContrastState& state = states[i];
    ContrastState saved = checkpoint->states.size() == states.size()
                              ? unpack<ContrastState>(checkpoint->states[i])
                              : ContrastState();
    if (saved.cuts != state.cuts) {
      throw InputError(
          fmt::format("{} holds other observed scores than this run computes",
                      file_of(group).string()),
          fmt::format("Resume it with the version of permsea that wrote it, {}", fresh_start));
    }
    // A longer pilot, or a change to enumeration, makes the counts so far useless.
    if (saved.pilot != state.pilot || saved.exhaustive != state.exhaustive) continue;
    if (!saved.in_pilot()) saved.to_do.push_back({saved.permutations, state.permutations});
    saved.permutations = state.permutations;
    reused += saved.tally.permutations;
    state = std::move(saved);
  }
  if (group == 0)
    notices_.note("resuming", {},
                  fmt::format("resuming from {}, with {} done", file_of(group).string(),
                              counted(reused, "permutation")));
  return states;
}

void Archive::save(std::size_t group, std::span<const ContrastState> states, unsigned threads) {
  io::Checkpoint checkpoint = {settings_, std::vector<Bytes>(states.size())};
  parallel_for(states.size(), threads,
               [&](std::size_t i, unsigned) { checkpoint.states[i] = pack(states[i]); });
  if (std::exchange(replacing_, false)) remove_checkpoints();
  io::save_checkpoint(file_of(group), checkpoint);
}

void Archive::remove_checkpoints() const {
  std::size_t groups = 0;
  while (fs::exists(file_of(groups))) ++groups;
  while (groups > 0)
    fs::remove(file_of(--groups));  // last first, so that none is ever left after a gap
}

}  // namespace permsea::cli
