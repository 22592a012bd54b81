#include "overlap.hpp"

#include "analysis/option_checks.hpp"
#include "analysis/overlap_run.hpp"
#include "analysis/survey.hpp"
#include "io/overlap/file.hpp"
#include "io/overlap/identity.hpp"
#include "io/record/collect.hpp"
#include "report/figures/choice.hpp"
#include "study/gene_lists.hpp"

namespace permsea::python {

OverlapRun test_overlaps(Job& job, Inputs inputs, const io::ListInputs& lists,
                         const Options& options) {
  analysis::require_valid(options);
  OverlapRun run;
  run.threads = analysis::host_threads({"cpu", job.hardware.threads, {}, {}});
  ListTables tables = io::load_lists(inputs.reading, lists, options, run.threads, job.notices,
                                     std::move(inputs.held));
  inputs.name_collections(tables.sets);
  run.study = study::assemble_lists(std::move(tables), options, job.notices);
  analysis::test_lists(run.study, options.adjust, run.threads, job.cancelled,
                       [&](std::vector<ListResult> results) {
                         std::ranges::move(results, std::back_inserter(run.results));
                       });
  run.record.settings = io::OverlapIdentity(run.study, options, inputs.reading, lists).settings();
  run.record.notices = job.notices.all();
  return run;
}

OverlapRun read_overlaps(const std::filesystem::path& folder, const Names& lists) {
  const io::OverlapFile file(folder);
  const ListStudy& stored = file.study();
  OverlapRun run = {stored, {}, {{}, file.settings(), {}, notices_of(file.h5())}};
  run.study.contrasts.clear();
  run.study.outside.clear();
  const Names names = io::collect(stored.contrasts, &Contrast::name);
  for (const std::size_t list : report::indices_of(lists, names, "contrast")) {
    run.study.contrasts.push_back(stored.contrasts[list]);
    run.study.outside.push_back(stored.outside[list]);
    run.results.push_back(file.result(list));
  }
  return run;
}

}  // namespace permsea::python
