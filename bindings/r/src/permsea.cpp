// What R calls. An analysis runs on a thread of its own, which never touches R, while R's thread
// waits, shows progress and looks for an interrupt.
#define CPP11_PARTIAL
#include <atomic>
#include <chrono>
#include <cpp11.hpp>
#include <cpp11/declarations.hpp>
#include <future>
#include <mutex>

#include "from_r.hpp"
#include "to_r.hpp"

namespace permsea::r {
namespace {

/// Returns analysis(control). If R is interrupted, the analysis is cancelled and waited for first.
auto supervised(const auto& analysis, const GivenOptions& given, const cpp11::function& show) {
  std::atomic<bool> cancel = false;
  std::mutex mutex;
  std::optional<Progress> unshown;
  Control control = {.on_progress =
                         [&](const Progress& progress) {
                           const std::lock_guard lock(mutex);
                           unshown = progress;
                         },
                     .cancel = &cancel};
  given.read("device", control.hardware.device);
  given.read("threads", control.hardware.threads);
  const auto take_progress = [&] {
    const std::lock_guard lock(mutex);
    return std::exchange(unshown, std::nullopt);
  };

  auto outcome = std::async(std::launch::async, analysis, std::cref(control));
  try {
    while (outcome.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      cpp11::check_user_interrupt();
      if (const std::optional<Progress> progress = take_progress())
        show(progress->stage >= Progress::Stage::refinement, progress->done, progress->total);
    }
  } catch (...) {
    cancel = true;
    outcome.wait();
    throw;
  }
  return outcome.get();
}

cpp11::sexp analyse(const cpp11::list& request, const cpp11::function& show) {
  const std::string kind = texts_of(request["kind"]).at(0);
  const GivenOptions given(request["options"]);
  const std::vector<GeneSet> sets = sets_of(request["sets"]);
  const auto run = [&](const auto& analysis) { return to_r(supervised(analysis, given, show)); };

  if (kind == "overlap") {
    const auto lists = groups_of<GeneList>(request["lists"]);
    const Names ids = texts_of(request["background"]);
    const Names probes = texts_of(request["probes"]);
    const Names genes = texts_of(request["genes"]);
    const OverlapOptions options = overlap_options_of(given);
    return run([&](const Control& control) {
      return overlap(lists, {ids, probes, genes}, sets, options, control);
    });
  }
  const Table table(request["table"]);
  if (kind == "score") {
    const ScoreOptions options = score_options_of(given);
    return run([&](const Control& control) { return score(table.view(), sets, options, control); });
  }
  const Samples samples(request["samples"]);
  const Options options = options_of(given);
  return run([&](const Control& control) {
    if (kind == "preranked") return preranked(table.view(), sets, options, control);
    if (kind == "phenotype") return phenotype(table.view(), samples.view(), sets, options, control);
    if (options.design.empty())
      return model(table.view(), DesignMatrix{samples.view()}, sets, options, control);
    return model(table.view(), samples.view(), sets, options, control);
  });
}

/// The library's errors are returned, so that R can reword them and give them a class.
SEXP analyse_for_r(SEXP request, SEXP show) {
  BEGIN_CPP11
  try {
    return analyse(request, show);
  } catch (const Error& error) {
    return list_of({{"error", scalar_of(std::string(error.what()))},
                    {"bad_input", scalar_of(error.status() == ExitStatus::bad_input)}});
  }
  END_CPP11
}

SEXP signed_z_for_r(SEXP pvals, SEXP changes) {
  BEGIN_CPP11
  const std::string flaw(flaw_of_p_values(doubles_of(pvals)));
  if (!flaw.empty()) return scalar_of(flaw);
  return vector_of(signed_z(doubles_of(pvals), doubles_of(changes)));
  END_CPP11
}

}  // namespace
}  // namespace permsea::r

extern "C" void R_init_permsea(DllInfo* library) {
  // The compiler takes a cast through void (*)() to be meant.
  const auto analyse = reinterpret_cast<void (*)()>(&permsea::r::analyse_for_r);
  const auto signed_z = reinterpret_cast<void (*)()>(&permsea::r::signed_z_for_r);
  const R_CallMethodDef calls[] = {{"analyse", reinterpret_cast<DL_FUNC>(analyse), 2},
                                   {"signed_z", reinterpret_cast<DL_FUNC>(signed_z), 2},
                                   {}};
  R_registerRoutines(library, nullptr, calls, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
}
