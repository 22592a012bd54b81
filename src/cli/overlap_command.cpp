// `overlap`: lists of genes in, the library's procedure, a folder out.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/overlap_run.hpp"
#include "cli/claim.hpp"
#include "cli/console.hpp"
#include "cli/rank_commands.hpp"
#include "cli/signals.hpp"
#include "core/clock.hpp"
#include "io/load.hpp"
#include "io/overlap/identity.hpp"
#include "io/overlap/writer.hpp"
#include "io/record/layout.hpp"
#include "io/run/checkpoints.hpp"
#include "io/run/folder.hpp"
#include "io/run/journal.hpp"
#include "report/overlap_outputs.hpp"
#include "report/ownership.hpp"
#include "study/gene_lists.hpp"

namespace permsea::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t rows_shown = 10;

ListStudy read_inputs(const Invocation& invocation, Notices& notices) {
  return study::assemble_lists(
      io::load_lists(invocation.input, invocation.overlap.value(), invocation.options,
                     analysis::host_threads(invocation.rank), notices),
      invocation.options, notices);
}

/// Those of other analyses, as `overlap` has none.
std::vector<fs::path> checkpoints_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (io::Checkpoints::has_name_of_one(entry.path()) ||
        entry.path().filename() == io::journal_name)
      files.push_back(entry.path());
  }
  return files;
}

/// Throws InputError if `folder` holds another analysis, finished or not.
void require_same(const fs::path& folder, const io::OverlapIdentity& identity) {
  const char* const remedy = "Choose another --out, or pass --overwrite to replace it.";
  if (const auto stored = io::settings_of_results(folder)) {
    if (const auto difference = identity.difference(*stored))
      throw InputError(fmt::format("{} {}", (folder / io::results_name).string(), *difference),
                       remedy);
  }
  if (const auto checkpoints = checkpoints_in(folder); !checkpoints.empty())
    throw InputError(checkpoints.front().string() + " is of another analysis", remedy);
}

/// The best rows of a run, for standard output.
class BestRows {
 public:
  explicit BestRows(const ListStudy& study) : study_(study) {}

  /// Of the next list.
  void consider(const ListResult& result) {
    for (const OverlapRow& row :
         std::span(result.rows).first(std::min(rows_shown, result.rows.size())))
      best_.emplace_back(lists_, row);
    ++lists_;
    std::ranges::stable_sort(best_, {}, [](const auto& entry) { return entry.second.log10_pval; });
    best_.resize(std::min(rows_shown, best_.size()));
  }

  [[nodiscard]] std::string table() const {
    constexpr const char* layout = "{:>5} {:>7} {:>8} {:>9} {:>9}  {}\n";
    std::string text = fmt::format(layout, "size", "overlap", "expected", "pval", "padj",
                                   lists_ > 1 ? "set (list)" : "set");
    for (const auto& [list, row] : best_) {
      const std::string& set = study_.sets.names[row.set];
      text += fmt::format(
          layout, row.counts.set, row.counts.both, fmt::format("{:.2f}", row.counts.expected()),
          fmt::format("{:.2g}", row.pval), fmt::format("{:.2g}", row.padj),
          lists_ > 1 ? fmt::format("{} ({})", set, study_.contrasts[list].name) : set);
    }
    return text;
  }

 private:
  const ListStudy& study_;
  std::vector<std::pair<std::size_t, OverlapRow>> best_;
  std::size_t lists_ = 0;
};

void run_overlap_check(const Invocation& invocation, Notices& notices) {
  const ListStudy study = read_inputs(invocation, notices);
  std::string text = "Inputs\n";
  for (const InputFile& file : study.inputs)
    text += fmt::format("  --{} {} ({})\n", file.role, file.name, file.checksum);
  text += fmt::format("{} in the background\n{} to test; {} left out\n{}\n",
                      counted(study.genes.size(), "gene"), counted(study.tested_sets.size(), "set"),
                      with_commas(study.sets.names.size() - study.tested_sets.size()),
                      counted(study.contrasts.size(), "list"));
  for (std::size_t list = 0; list < study.contrasts.size(); ++list) {
    const std::size_t outside = study.outside[list].size();
    text += fmt::format(
        "  {}: {}{}\n", study.contrasts[list].name,
        counted(study.contrasts[list].genes.size(), "gene"),
        outside == 0 ? "" : fmt::format(", and {} outside the background", with_commas(outside)));
  }
  print(text);
}

}  // namespace

void run_overlap(const Invocation& invocation, const std::atomic<bool>& stop) {
  const double started = now();
  const RunOptions& run = invocation.run;
  Console console(run.quiet);
  Notices notices([&](const Notice& notice) { console.say(notice); });
  if (invocation.command == Invocation::Command::check)
    return run_overlap_check(invocation, notices);

  const fs::path folder = run.out;
  const io::FolderLock lock(folder);
  if (!invocation.alone)
    notices.note("idle-cores", {},
                 "there is nothing to permute, so the first rank does all the work");
  const ListStudy study = read_inputs(invocation, notices);
  inputs_are_read();
  const io::OverlapIdentity identity(study, invocation.options, invocation.input,
                                     invocation.overlap.value());
  claim_outputs(invocation, study);
  if (!run.overwrite) require_same(folder, identity);

  const unsigned threads = analysis::host_threads(invocation.rank);
  io::OverlapWriter writer(folder, study, threads);
  BestRows best(study);
  try {
    analysis::test_lists(study, invocation.options.adjust, threads, stop,
                         [&](const std::vector<ListResult>& results) {
                           writer.add(results);
                           for (const ListResult& result : results) best.consider(result);
                         });
  } catch (const Cancelled&) {
    throw Error(ExitStatus::stopped, "on a signal, before the results were written",
                "Run the same command again.");
  }
  clear_old_analysis(invocation, study);
  for (const fs::path& checkpoint : checkpoints_in(folder)) fs::remove(checkpoint);
  // A report of the results that are being replaced would mislead.
  if (report::is_own_report(folder / io::report_name)) fs::remove(folder / io::report_name);
  writer.finish({invocation.command_line, identity.settings(), {}, notices.all()});
  if (run.report) report::write_overlap_report(folder);

  console.say(fmt::format("wrote {} to {} in {:.2f} s",
                          counted(study.contrasts.size() * study.tested_sets.size(), "result"),
                          run.out, now() - started));
  // The results are in the folder, so a reader that has gone away is no failure.
  if (!run.quiet && !try_to_print(best.table()))
    console.say("the best sets are not shown, as standard output cannot be written");
}

}  // namespace permsea::cli
