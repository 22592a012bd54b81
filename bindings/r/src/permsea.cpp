// permsea/job.hpp for R. The work runs on a thread of its own, which never touches R, while R's
// thread waits, shows progress and looks for an interrupt.
#define CPP11_PARTIAL
#include <chrono>
#include <cpp11.hpp>
#include <cpp11/declarations.hpp>
#include <functional>
#include <future>

#include "from_r.hpp"
#include "kept_run.hpp"
#include "to_r.hpp"

namespace permsea::r {
namespace {

using Work = std::function<Finished()>;

/// What `request` asks of `job`, with all that it needs taken from R.
Work work_of(Job& job, const cpp11::list& request) {
  const std::string verb = text_of(request["verb"]);
  const std::string analysis = text_of(request["analysis"]);
  const std::string folder = text_of(request["folder"]);
  const Arguments arguments = arguments_of(request["arguments"]);
  const Destination to = {text_of(request["to"]), is_true(request["overwrite"]),
                          is_true(request["report"])};
  const KeptRun* const kept = verb == "save" ? &kept_run(request["kept"]) : nullptr;
  return [=, &job, inputs = inputs_of(request["inputs"]), call = text_of(request["typed"]),
          names = texts_of(request["names"])]() mutable -> Finished {
    if (verb == "run") return job.run(analysis, arguments, std::move(inputs), call);
    if (verb == "check") return {{job.check(analysis, arguments, std::move(inputs))}};
    if (verb == "read_sets") return {job.read_sets(arguments, std::move(inputs))};
    if (verb == "download") return {{job.download(names, arguments)}};
    if (verb == "load") return {load(folder, names)};
    held::Names files;
    if (verb == "report") {
      for (const auto& file : job.report(folder, arguments)) files.push_back(file);
    } else {
      kept != nullptr ? kept->save(to) : copy_run(folder, to);
    }
    return {{files}};
  };
}

/// If R is interrupted, the job is cancelled and waited for first.
Finished supervised(Job& job, Work work, const cpp11::function& show) {
  auto outcome = std::async(std::launch::async, std::move(work));
  try {
    while (outcome.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      cpp11::check_user_interrupt();
      if (const std::optional<Progress> progress = job.progress())
        show(progress->stage >= Progress::Stage::refinement, progress->done, progress->total);
    }
  } catch (...) {
    job.cancel();
    outcome.wait();
    throw;
  }
  return outcome.get();
}

/// The library's errors are returned, so that R can reword them and give them a class.
SEXP call_library(SEXP request, SEXP show) {
  BEGIN_CPP11
  Job job;
  cpp11::writable::list answer;
  try {
    const Finished finished = supervised(job, work_of(job, request), show);
    answer.push_back(cpp11::named_arg("results") = SEXP(to_r(finished.results)));
    answer.push_back(cpp11::named_arg("kept") = SEXP(to_r(finished.kept)));
  } catch (const Error& error) {
    answer.push_back(cpp11::named_arg("error") = SEXP(converted(std::string(error.what()))));
    answer.push_back(cpp11::named_arg("status") = int(error.status()));
  }
  answer.push_back(cpp11::named_arg("notices") = SEXP(to_r(job.notices())));
  return answer;
  END_CPP11
}

}  // namespace
}  // namespace permsea::r

extern "C" void R_init_permsea(DllInfo* library) {
  // The compiler takes a cast through void (*)() to be meant.
  const auto call = reinterpret_cast<void (*)()>(&permsea::r::call_library);
  const R_CallMethodDef calls[] = {{"call_library", reinterpret_cast<DL_FUNC>(call), 2}, {}};
  R_registerRoutines(library, nullptr, calls, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  permsea::r::register_kept_class(library);
}
