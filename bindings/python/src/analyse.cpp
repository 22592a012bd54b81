#include "analysis/identity.hpp"
#include "analysis/local_executor.hpp"
#include "analysis/option_checks.hpp"
#include "analysis/run.hpp"
#include "run.hpp"

namespace permsea::python {
namespace {

class KeepingSink final : public analysis::Sink {
 public:
  explicit KeepingSink(std::vector<ContrastResult>& kept) : kept_(kept) {}
  void add(std::vector<ContrastResult> results) override {
    std::ranges::move(results, std::back_inserter(kept_));
  }

 private:
  std::vector<ContrastResult>& kept_;
};

/// As the command line stores them, so that it can tell whether a saved folder is its own analysis.
Settings settings_of(const Study& study, const Options& options, const io::InputOptions& reading) {
  analysis::Identity identity = analysis::identity_of(study, options);
  io::InputOptions::for_each_choice(reading, [&](const char* name, const auto& value) {
    identity.choices.push_back({name, value, {}});
  });
  return analysis::stored_form(identity);
}

}  // namespace

Run analyse(Job& job, Inputs inputs, Mode mode, const Options& options) {
  analysis::require_valid(options);
  const analysis::RankOptions rank = {job.hardware.device, job.hardware.threads, {}, {}};
  analysis::StageClock clock;
  analysis::LocalExecutor executor(rank, clock, job.cancelled);
  Run run = {.study = {},
             .options = options,
             .results = {},
             .record = {},
             .threads = analysis::host_threads(rank)};

  clock.enter(Stage::read);
  const io::InputOptions reading = inputs.reading;
  auto [tables, files] = std::move(inputs).load(mode, options, run.threads, job.notices);
  if (job.cancelled) throw Cancelled();
  const auto source = std::make_shared<analysis::Source>(std::move(tables), mode, options,
                                                         run.threads, job.notices);
  source->set_inputs(std::move(files));
  run.study = {source, &source->study()};

  KeepingSink sink(run.results);
  const analysis::Supervision supervision = {.stop = job.cancelled,
                                             .on_progress = std::bind_front(&Job::report, &job)};
  analysis::run(*source, executor, sink, supervision, job.notices);
  run.record = {
      {}, settings_of(*run.study, options, reading), executor.records(), job.notices.all()};
  return run;
}

}  // namespace permsea::python
