#include "analyses/score/folder_sink.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/record/layout.hpp"
#include "nulls/controls/scorer.hpp"
#include "report/score_outputs.hpp"

namespace permsea::analyses {
namespace {

/// Of the matrix, which is known only once it has been read. See analysis::CellSink.
constexpr const char* values_hash = "values-hash";

/// Of runs with controls for sets that have both up and down members. Format 2 had no such rule.
constexpr const char* needs_up_members = "z-needs-up-members";

Request in_force(Request request, const study::CellStudy& study, const nulls::CellPlan& plan) {
  request.score.method = plan.method;
  request.score.max_rank = plan.max_rank;
  request.score.weight = plan.exponent;
  request.score.bins = plan.bins;
  request.score.collapse = study.rules.collapse;
  request.score.duplicates = study.rules.duplicates;
  return request;
}

/// A sheet of samples gives only the groups, which change no score.
Identity score_identity(const Request& request, const io::CellInput& input,
                        const nulls::CellPlan& plan) {
  Identity identity = identity_of(request, input.loaded.files);
  std::erase_if(identity.inputs, [](const InputFile& file) { return file.role == "classes"; });
  identity.settings.push_back({"cells", std::to_string(input.cells->extent().rows)});
  if (plan.problem.sets() > plan.sets())
    identity.settings.push_back({needs_up_members, "true", "", true});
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

}  // namespace

ScoreFolderSink::ScoreFolderSink(const Task& task, RunFolder& folder, const io::CellInput& input,
                                 const study::CellStudy& study, const nulls::CellPlan& plan)
    : task_(task),
      claimed_(folder),
      in_force_(in_force(task.request, study, plan)),
      input_(input),
      study_(study),
      notices_(task.notices),
      folder_(folder.path()),
      identity_(score_identity(in_force_, input, plan)),
      shape_{input.cells->extent().rows, study.sets.size(), nulls::layers_of(plan)},
      outputs_(report::score_outputs(shape_.cells * shape_.sets, plan.controls > 0,
                                     !input.columns.front().column.empty(), in_force_.run.report)) {
  std::vector<std::string> names = outputs_;
  names.emplace_back(io::scores_name);
  std::erase(names, io::report_name);
  std::vector<InputFile> inputs = input.loaded.files;
  inputs.push_back({"samples", in_force_.input.classes, {}});
  folder.claim(in_force_.analysis, names, in_force_.run.report, inputs);
  folder.keep_checkpoints();
  find_earlier_run();
}

Settings ScoreFolderSink::stored_identity(u64 checksum) const {
  Settings stored = stored_form(identity_);
  put(stored, values_hash, fmt::format("{:016x}", checksum));
  return stored;
}

bool ScoreFolderSink::can_go_on_from(const Settings& stored, const char* file) const {
  if (!claimed_.overwrites()) require_same(identity_, stored, folder_ / file);
  if (mismatch(identity_, stored)) return false;
  const bool has_fewer = permutations_of(stored) < identity_.permutations;
  if (!has_fewer &&
      setting(stored, needs_up_members) == setting(stored_form(identity_), needs_up_members))
    return true;
  notices_.note("more-controls", folder_ / file,
                fmt::format("it has {}, so every cell is scored again",
                            has_fewer ? "fewer controls" : "an older rule for down members"));
  return false;
}

void ScoreFolderSink::find_earlier_run() {
  const auto unless_overwritten = [&](auto read) {
    try {
      read();
    } catch (const InputError&) {
      if (!claimed_.overwrites()) throw;
    }
  };
  unless_overwritten([&] { checkpoint_ = io::read_score_checkpoint(folder_); });
  if (io::has_own_scores(folder_)) unless_overwritten([&] { finished_.emplace(folder_); });
  if (checkpoint_ && !can_go_on_from(checkpoint_->identity, io::score_checkpoint_name))
    checkpoint_.reset();
  if (checkpoint_) {
    done_ = std::min(checkpoint_->done, shape_.cells);
  } else if (finished_ && !claimed_.overwrites() &&
             can_go_on_from(finished_->record().identity, io::scores_name)) {
    done_ = shape_.cells;
  }
}

void ScoreFolderSink::begin(u64 checksum) {
  const char* const earlier = checkpoint_ ? io::score_checkpoint_name : io::scores_name;
  if (done_ > 0 && setting(checkpoint_ ? checkpoint_->identity : finished_->record().identity,
                           values_hash) != setting(stored_identity(checksum), values_hash)) {
    if (!claimed_.overwrites()) {
      throw InputError(fmt::format("{} was written for other `expression` input than this run has",
                                   (folder_ / earlier).string()),
                       fmt::format("Pass the same file to resume it, {}", fresh_start));
    }
    checkpoint_.reset();
    done_ = 0;
  }
  partial_.emplace(folder_, shape_, checkpoint_);
  if (partial_->done() == 0 && (in_force_.run.report || !input_.columns.front().column.empty()))
    summariser_.emplace(shape_, input_.columns.front(), input_.embedding.has_value());
  // The cells' names, groups and embedding may have changed, so finished scores get a new file.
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

void ScoreFolderSink::add(std::span<const float> results) {
  partial_->add(results);
  if (summariser_) summariser_->add(results);
}

std::vector<report::BestRow> ScoreFolderSink::finish(u64 checksum,
                                                     const std::vector<RankRecord>& ranks) {
  if (shape_.cells * shape_.sets > report::most_values_as_text) {
    notices_.note("no-table", {},
                  fmt::format("scores.tsv is written only up to {}; scores.h5ad has them all",
                              counted(report::most_values_as_text, "score")));
  }
  io::ScoreRecord record = {stored_identity(checksum),
                            all_settings(in_force_, identity_),
                            {},
                            {},
                            study_.left_out,
                            outputs_};
  for (const auto& [name, value] : record.identity) put(record.settings, name, value);
  put(record.settings, "genes", std::to_string(study_.features.size()));
  put(record.settings, "version", PERMSEA_VERSION);
  put(record.settings, "command", task_.command_line);
  for (const Notice& notice : notices_.all())
    record.notices.push_back(fmt::format("{} [{}]", with_flags(notice.line()), notice.code));
  for (const RankRecord& rank : ranks) record.ranks.push_back(rank_line(record.ranks.size(), rank));
  partial_->complete(study_, input_, record);

  finished_.reset();
  claimed_.clear();
  partial_->commit();
  claimed_.drop_report();
  return report::write_score_outputs(folder_, std::move(summariser_));
}

}  // namespace permsea::analyses
