#include "cli/score_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/record/layout.hpp"
#include "io/run/checkpoints.hpp"
#include "nulls/controls/scorer.hpp"
#include "report/ownership.hpp"
#include "report/score_outputs.hpp"

namespace permsea::cli {
namespace {

namespace fs = std::filesystem;

/// Of the matrix, which is known only once it has been read. See analysis::CellSink.
constexpr const char* values_hash = "values-hash";

template <class Enum, std::size_t count>
std::string name_of(Enum value, const std::array<std::string_view, count>& names) {
  return std::string(names[std::size_t(value)]);
}

analysis::Identity score_identity(const Invocation& invocation, const io::CellInput& input,
                                  const study::CellStudy& study, const nulls::CellPlan& plan) {
  // A member that is added to ScoreOptions stops this compiling, until it is listed or passed over.
  const auto& [method, permutations, seed, min_size, max_size, max_rank, weight, bins, alternative,
               collapse, duplicates, match, values] = invocation.score.value();
  analysis::Identity identity = {{}, {}, input.loaded.files, permutations};
  std::erase_if(identity.inputs, [](const InputFile& file) { return file.role == "classes"; });
  const auto add = [&](const char* name, const analysis::Choice::Value& value) {
    identity.choices.push_back({name, value, {}});
  };
  io::InputOptions::for_each_choice(invocation.input, add);
  std::size_t next = 0;
  const io::InputOptions initial;
  io::InputOptions::for_each_choice(
      initial, [&](const char*, const auto& value) { identity.choices[next++].initial = value; });
  add("method", name_of(method, nulls::score_method_names));
  add("seed", seed);
  add("min-size", u64{min_size});
  add("max-size", u64{max_size});
  add("max-rank", u64{plan.max_rank});
  add("weight", plan.exponent);
  add("bins", u64{plan.bins});
  add("alternative", name_of(alternative, alternative_names));
  add("collapse", name_of(study.rules.collapse, merge_names));
  add("duplicates", name_of(study.rules.duplicates, merge_names));
  add("match", name_of(match, match_rule_names));
  add("cells", u64{input.cells->extent().rows});
  return identity;
}

void put(Settings& settings, const std::string& name, const std::string& value) {
  const auto found = std::ranges::find(settings, name, &Settings::value_type::first);
  found == settings.end() ? void(settings.emplace_back(name, value)) : void(found->second = value);
}

std::string rank_line(std::size_t number, const RankRecord& rank) {
  std::string text = fmt::format("rank {} on {}: {}; seconds:", number, rank.host, rank.device);
  for (std::size_t stage = 0; stage < stage_names.size(); ++stage)
    text += fmt::format(" {}={:.3f}", stage_names[stage], rank.seconds[stage]);
  return rank.kernel_profile.empty() ? text : text + "; kernels: " + rank.kernel_profile;
}

bool is_there(const fs::path& file) { return fs::exists(fs::symlink_status(file)); }

}  // namespace

ScoreFolder::ScoreFolder(const Invocation& invocation, const io::CellInput& input,
                         const study::CellStudy& study, const nulls::CellPlan& plan,
                         Notices& notices)
    : invocation_(invocation),
      input_(input),
      study_(study),
      notices_(notices),
      folder_(invocation.run.out),
      identity_(score_identity(invocation, input, study, plan)),
      shape_{input.cells->extent().rows, study.sets.size(), nulls::layers_of(plan)},
      outputs_(report::score_outputs(shape_.cells * shape_.sets, plan.controls > 0,
                                     !input.groups.column.empty(), invocation.run.report)) {
  find_earlier_run();
  claim_outputs();
}

Settings ScoreFolder::stored_identity(u64 checksum) const {
  Settings stored = analysis::stored_form(identity_);
  put(stored, "mode", "score");
  put(stored, values_hash, fmt::format("{:016x}", checksum));
  return stored;
}

bool ScoreFolder::can_go_on_from(Settings stored, const char* file) const {
  put(stored, "mode", name_of(identity_.mode, mode_names));
  const auto mismatch = analysis::mismatch(identity_, stored);
  if (mismatch && !invocation_.run.overwrite) {
    throw InputError(fmt::format("{} {}", (folder_ / file).string(), mismatch->cause),
                     fmt::format("{}, {}", mismatch->remedy, io::fresh_start));
  }
  if (mismatch) return false;
  if (analysis::permutations_of(stored) == identity_.permutations) return true;
  notices_.note("more-controls", folder_ / file,
                "it has fewer controls, so every cell is scored again");
  return false;
}

void ScoreFolder::find_earlier_run() {
  const auto unless_overwritten = [&](auto read) {
    try {
      read();
    } catch (const InputError&) {
      if (!invocation_.run.overwrite) throw;
    }
  };
  unless_overwritten([&] { checkpoint_ = io::read_score_checkpoint(folder_); });
  if (io::has_own_scores(folder_)) unless_overwritten([&] { finished_.emplace(folder_); });
  if (checkpoint_ && !can_go_on_from(checkpoint_->identity, io::score_checkpoint_name))
    checkpoint_.reset();
  if (checkpoint_) {
    done_ = std::min(checkpoint_->done, shape_.cells);
  } else if (finished_ && !invocation_.run.overwrite &&
             can_go_on_from(finished_->record().identity, io::scores_name)) {
    done_ = shape_.cells;
  }
}

void ScoreFolder::claim_outputs() const {
  std::vector<std::string> names = outputs_;
  names.emplace_back(io::scores_name);
  std::vector<std::string> own;
  if (finished_) own = finished_->record().files;
  if (finished_) own.emplace_back(io::scores_name);
  std::vector<std::string> inputs = {invocation_.input.classes};
  for (const InputFile& input : input_.loaded.files) inputs.push_back(input.name);

  for (const std::vector<std::string>* list : {&names, &own}) {
    for (const std::string& name : *list) {
      const auto is_it = [&](const std::string& input) {
        std::error_code unknown;
        return fs::equivalent(input == "-" ? "/dev/stdin" : input, folder_ / name, unknown);
      };
      if (std::ranges::none_of(inputs, is_it)) continue;
      throw InputError(fmt::format("{} is an input of this run, which would replace it",
                                   (folder_ / name).string()),
                       "Rename it, or choose another --out.");
    }
  }
  if (invocation_.run.overwrite) return;
  for (const std::string& name : names) {
    const fs::path file = folder_ / name;
    const bool is_own = name == io::report_name
                            ? finished_ && report::is_own_report(file)
                            : std::ranges::count(own, name) > 0 && !fs::is_symlink(file);
    if (is_own || !is_there(file)) continue;
    throw InputError(fmt::format("{} is there already, and is not from a run that can be resumed",
                                 file.string()),
                     fmt::format("Move it, {}", io::fresh_start));
  }
}

void ScoreFolder::begin(u64 checksum) {
  const char* const earlier = checkpoint_ ? io::score_checkpoint_name : io::scores_name;
  if (done_ > 0 &&
      io::setting(checkpoint_ ? checkpoint_->identity : finished_->record().identity,
                  values_hash) != io::setting(stored_identity(checksum), values_hash)) {
    if (!invocation_.run.overwrite) {
      throw InputError(fmt::format("{} was written for other --expression input than this run has",
                                   (folder_ / earlier).string()),
                       fmt::format("Pass the same file to resume it, {}", io::fresh_start));
    }
    checkpoint_.reset();
    done_ = 0;
  }
  partial_.emplace(folder_, shape_, checkpoint_);
  if (partial_->done() == 0 && (invocation_.run.report || !input_.groups.column.empty()))
    summariser_.emplace(shape_, input_.groups, bool(input_.umap));
  // The cells' names, groups and UMAP may have changed, so finished scores get a new file.
  if (!checkpoint_ && done_ > 0 && finished_->cells() == shape_.cells &&
      finished_->sets().size() == shape_.sets && finished_->layers() == shape_.layers) {
    finished_->scan([&](std::span<const float> results) { add(results); });
  }
  if (partial_->done() < done_) {
    notices_.warn("scores-damaged", folder_ / io::partial_scores_name,
                  "it has changed since its checkpoint, so every cell is scored again");
  } else if (done_ > 0) {
    notices_.note("resuming", folder_ / earlier,
                  fmt::format("{} of {} are scored already", with_commas(done_),
                              counted(shape_.cells, "cell")));
  }
  done_ = partial_->done();
}

void ScoreFolder::add(std::span<const float> results) {
  partial_->add(results);
  if (summariser_) summariser_->add(results);
}

void ScoreFolder::finish(u64 checksum, const std::vector<RankRecord>& ranks) {
  if (shape_.cells * shape_.sets > report::most_values_as_text) {
    notices_.note("no-table", {},
                  fmt::format("scores.tsv is written only up to {}; scores.h5ad has them all",
                              counted(report::most_values_as_text, "score")));
  }
  io::ScoreRecord record = {
      stored_identity(checksum), invocation_.settings, {}, {}, study_.left_out, outputs_};
  for (const auto& [name, value] : record.identity) put(record.settings, name, value);
  put(record.settings, "genes", std::to_string(study_.features.size()));
  put(record.settings, "version", PERMSEA_VERSION);
  put(record.settings, "command", invocation_.command_line);
  for (const Notice& notice : notices_.all())
    record.notices.push_back(fmt::format("{} [{}]", with_flags(notice.line()), notice.code));
  for (const RankRecord& rank : ranks) record.ranks.push_back(rank_line(record.ranks.size(), rank));
  partial_->complete(study_, input_, record);

  // Tables and a report of the scores that are being replaced would mislead.
  for (const std::string& name : report::score_outputs(0, true, true, true)) {
    const fs::path file = folder_ / name;
    const bool is_stale =
        finished_ &&
        (name == io::report_name ? report::is_own_report(file)
                                 : std::ranges::count(finished_->record().files, name) > 0);
    if (is_stale && !fs::is_symlink(file)) fs::remove(file);
  }
  finished_.reset();
  partial_->commit();
  report::write_score_outputs(folder_, std::move(summariser_));
}

}  // namespace permsea::cli
