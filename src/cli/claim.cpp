#include "cli/claim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "io/overlap/identity.hpp"
#include "io/record/layout.hpp"
#include "io/run/checkpoints.hpp"
#include "io/run/folder.hpp"
#include "io/run/journal.hpp"
#include "report/ownership.hpp"

namespace permsea::cli {
namespace {

namespace fs = std::filesystem;

bool starts_with(const fs::path& file, std::string_view text) {
  std::string start(text.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == text;
}

/// By its first headings. Those of the matrices say little, so they also need a finished run's
/// other files beside them.
bool is_own_table(const fs::path& file) {
  const fs::path folder = file.parent_path();
  if (file.filename() == "results.tsv")
    return starts_with(file, "contrast\tset\tsize\tes\tnes\tpval\tpval_log2err\t") ||
           starts_with(file, "contrast\tset\tsize\toverlap\texpected\todds_ratio\tpval\tpadj\t");
  if (file.filename() == "genes.tsv") return starts_with(file, "contrast\tgene\tlogFC\tt\tpval\t");
  return starts_with(file, "set\t") &&
         (is_own_table(folder / "results.tsv") || io::settings_if_readable(folder));
}

bool is_own(const fs::path& file) {
  if (file.filename() == io::report_name) return report::is_own_report(file);
  if (file.filename() == io::results_name)
    return io::settings_if_readable(file.parent_path()).has_value();
  return is_own_table(file);
}

/// Whether it writes nes.tsv and padj.tsv.
bool has_matrices(const Invocation& invocation) {
  return !invocation.run.compact && !invocation.overlap;
}

std::vector<fs::path> outputs_of(const Invocation& invocation) {
  std::vector<fs::path> files;
  for (const std::string& name : io::result_files(invocation.mode, !has_matrices(invocation)))
    files.push_back(fs::path(invocation.run.out) / name);
  if (invocation.run.report) files.push_back(fs::path(invocation.run.out) / io::report_name);
  return files;
}

bool is_input(const fs::path& file, const Study& study) {
  return std::ranges::any_of(study.inputs, [&](const InputFile& input) {
    std::error_code unknown;
    return fs::equivalent(input.name == "-" ? "/dev/stdin" : input.name, file, unknown);
  });
}

}  // namespace

void claim_outputs(const Invocation& invocation, const Study& study) {
  const std::vector<fs::path> outputs = outputs_of(invocation);
  for (const fs::directory_entry& entry : fs::directory_iterator(invocation.run.out)) {
    const fs::path& file = entry.path();
    const bool is_output = std::ranges::count(outputs, file) > 0;
    const bool is_checkpoint =
        io::Checkpoints::has_name_of_one(file) || file.filename() == io::journal_name;
    if ((is_output || is_checkpoint) && is_input(file, study)) {
      throw InputError(
          fmt::format("{} is an input of this run, which would replace it", file.string()),
          "Rename it, or choose another --out.");
    }
    if (is_output && !invocation.run.overwrite && !is_own(file)) {
      throw InputError(fmt::format("{} is there already, and is not from a run that can be resumed",
                                   file.string()),
                       fmt::format("Move it, {}", io::fresh_start));
    }
  }
}

void clear_old_analysis(const Invocation& invocation, const Study& study) {
  // Full results that compact ones or overlaps replace have two more tables, which would then
  // mislead.
  const auto old =
      has_matrices(invocation) ? std::nullopt : io::settings_if_readable(invocation.run.out);
  if (old && !io::holds_overlaps(invocation.run.out) &&
      std::ranges::count(*old, Settings::value_type("compact", "true")) == 0) {
    for (const char* name : {io::nes_name, io::padj_name}) {
      const fs::path table = fs::path(invocation.run.out) / name;
      if (is_own_table(table) && !is_input(table, study)) fs::remove(table);
    }
  }
  if (!invocation.run.overwrite) return;
  report::remove_derived(invocation.run.out,
                         [&](const fs::path& file) { return is_input(file, study); });
  const fs::path genes = fs::path(invocation.run.out) / "genes.tsv";
  if (invocation.mode != Mode::model && is_own_table(genes) && !is_input(genes, study))
    fs::remove(genes);
}

}  // namespace permsea::cli
