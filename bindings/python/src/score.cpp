#include "score.hpp"

#include "analysis/cell_run.hpp"
#include "analysis/local_executor.hpp"
#include "api/score_sink.hpp"
#include "io/cells/score_file.hpp"
#include "run.hpp"

namespace permsea::python {

NamedScores score_cells(Job& job, Inputs inputs, const ScoreOptions& options) {
  nulls::require_valid(options);
  const analysis::RankOptions rank = {job.hardware.device, job.hardware.threads, {}, {}};
  const unsigned threads = analysis::host_threads(rank);
  analysis::StageClock clock;
  analysis::LocalExecutor executor(rank, clock, job.cancelled);

  io::CellInput input = std::move(inputs).load_cells(options.match, threads, job.notices);
  const study::CellStudy study = study::assemble_cells(std::move(input.loaded.tables),
                                                       input.passed_over, options, job.notices);
  const std::size_t cells = input.cells->extent().rows;
  NamedScores named;
  api::ScoreSink sink(named.scores, study, cells, options);
  analysis::score_cells({study, *input.cells, threads, options.values.has_value(), input.advice},
                        nulls::plan_cells(study, options, job.notices), executor, sink,
                        {.stop = job.cancelled, .on_progress = std::bind_front(&Job::report, &job)},
                        job.notices);
  named.scores.notices = job.notices.all();
  if (input.names) named.cells = input.names({0, cells});
  return named;
}

NamedScores read_scores(const std::filesystem::path& folder) {
  const io::ScoreFile file(folder);
  const io::RowRange all = {0, file.cells()};
  Scores scores;
  scores.sets = file.sets();
  for (const std::int32_t size : file.sizes("size")) scores.sizes.push_back(size);
  const std::array layers = {&scores.score, &scores.z, &scores.pval};
  for (std::size_t layer = 0; layer < file.layers(); ++layer)
    file.read(layer, all, *layers.at(layer));
  for (const std::string& line : file.record().notices) {
    // Each line ends in " [code]".
    const std::size_t end = line.rfind(" [");
    const std::string code =
        end == std::string::npos ? "" : line.substr(end + 2, line.size() - end - 3);
    scores.notices.push_back(notice_of(line.substr(0, end), code));
  }
  return {std::move(scores), file.names(all)};
}

}  // namespace permsea::python
