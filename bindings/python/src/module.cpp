// permsea._core. _core.pyi describes it. Whatever takes time runs without the GIL.
#include <algorithm>

#include "convert.hpp"
#include "core/require.hpp"
#include "io/overlap/identity.hpp"
#include "nulls/common/observed_score.hpp"

namespace permsea::python {
namespace {

template <class Number>
using Vector = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Python makes the exception, as it words the message for its arguments.
void raise_in_python(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const char* const name = error.status() == ExitStatus::bad_input ? "InputError" : "RunError";
    const nb::object messages = nb::module_::import_("permsea._messages");
    const nb::object text = messages.attr("respelled")(to_str(error.what()));
    PyErr_SetObject(messages.attr(name).ptr(), text.ptr());
  }
}

/// `work` must touch no object of Python's.
auto without_gil(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

Run run_analysis(Job& job, nb::handle mode_name, nb::handle given, const nb::dict& chosen,
                 nb::handle call) {
  const auto mode = Mode(std::ranges::find(mode_names, text_of(mode_name)) - mode_names.begin());
  Inputs inputs = inputs_of(given, chosen);
  const Options options = options_of(chosen);
  Run run = without_gil([&] { return analyse(job, std::move(inputs), mode, options); });
  run.record.command_line = text_of(call);
  return run;
}

nb::dict run_score(Job& job, nb::handle given, const nb::dict& chosen) {
  Inputs inputs = inputs_of(given, chosen);
  const ScoreOptions options = score_options_of(chosen);
  return scores_to_dict(without_gil([&] { return score_cells(job, std::move(inputs), options); }));
}

OverlapRun run_overlap(Job& job, nb::handle given, const nb::dict& chosen, nb::handle call) {
  Inputs inputs = inputs_of(given, chosen);
  const io::ListInputs lists = list_inputs_of(given, chosen);
  const Options options = options_of(chosen);
  OverlapRun run =
      without_gil([&] { return test_overlaps(job, std::move(inputs), lists, options); });
  run.record.command_line = text_of(call);
  return run;
}

void bind_overlaps(nb::module_& module) {
  nb::class_<OverlapRun>(module, "OverlapRun")
      .def("parts", overlaps_to_dict)
      .def("save", [](const OverlapRun& run, nb::handle folder, bool overwrite, bool report) {
        without_gil(std::bind_front(save_overlaps, std::cref(run),
                                    Destination{text_of(folder), overwrite, report}));
      });
  module.def("overlap", run_overlap);
  module.def("holds_overlaps", [](nb::handle folder) {
    return without_gil(std::bind_front(io::holds_overlaps, text_of(folder)));
  });
  module.def("read_overlaps", [](nb::handle folder, nb::handle lists) {
    return overlaps_to_dict(
        without_gil(std::bind_front(read_overlaps, text_of(folder), texts_of(lists))));
  });
}

void bind_folders(nb::module_& module) {
  module.def("read_folder", [](nb::handle folder, nb::handle contrasts) {
    return to_dict(without_gil(std::bind_front(read_run, text_of(folder), texts_of(contrasts))));
  });
  module.def("read_matrix", [](nb::handle folder, nb::handle column, nb::handle contrasts) {
    StoredMatrix matrix = without_gil(
        std::bind_front(read_matrix, text_of(folder), text_of(column), texts_of(contrasts)));
    return nb::make_tuple(to_list(matrix.sets), to_array(std::move(matrix.values)));
  });
  module.def("read_scores", [](nb::handle folder) {
    return scores_to_dict(without_gil(std::bind_front(read_scores, text_of(folder))));
  });
  module.def("copy_run", [](nb::handle source, nb::handle folder, bool overwrite, bool report) {
    without_gil(std::bind_front(copy_run, text_of(source),
                                Destination{text_of(folder), overwrite, report}));
  });
}

nb::dict read_sets(Job& job, nb::handle given, const nb::dict& chosen) {
  const Collection collection = inputs_of(given, chosen).load_sets(job.notices);
  nb::dict sets;
  for (const ListedSet& set : collection.sets) {
    nb::list members;
    for (const std::uint32_t member : set.members)
      members.append(to_str(collection.ids.names()[member]));
    sets[to_str(set.name)] = members;
  }
  return sets;
}

nb::object running_sum(const Vector<double>& scores, const Vector<std::uint32_t>& positions,
                       double weight) {
  const std::span hits(positions.data(), positions.size());
  PERMSEA_REQUIRE(
      std::ranges::all_of(hits, [&](std::uint32_t hit) { return hit < scores.size(); }));
  return to_array(nulls::running_sum({scores.data(), scores.size()}, hits, weight));
}

void bind_job(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def("__init__",
           [](Job* job, nb::handle device, std::uint32_t threads) {
             Hardware hardware = {text_of(device), threads};
             (new (job) Job())->hardware = std::move(hardware);
           })
      .def("cancel", [](Job& job) { job.cancelled = true; })
      .def("note", [](Job& job, const char* code, const char* subject,
                      const char* text) { job.notices.note(code, subject, text); })
      .def("notices", [](const Job& job) { return to_tuples(job.notices.all()); })
      .def("progress", [](const Job& job) -> nb::object {
        const std::optional<Progress> progress = job.progress();
        if (!progress) return nb::none();
        return nb::make_tuple(int(progress->stage), progress->done, progress->total);
      });
}

void bind_run(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def("parts", to_dict)
      .def("expression",
           [](const Run& run) {
             return nb::make_tuple(to_array(run.study->expression), to_list(run.study->samples),
                                   to_array(run.study->contrasts.front().samples),
                                   to_array(run.study->contrasts.front().labels));
           })
      .def("save", [](const Run& run, nb::handle folder, bool overwrite, bool report) {
        without_gil(std::bind_front(save_run, std::cref(run),
                                    Destination{text_of(folder), overwrite, report}));
      });
}

}  // namespace
}  // namespace permsea::python

NB_MODULE(_core, module) {
  using namespace permsea::python;
  // A result that is still alive at exit, as in a notebook, is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = PERMSEA_VERSION;
  bind_job(module);
  bind_run(module);
  bind_overlaps(module);
  bind_folders(module);
  module.def("analyse", run_analysis);
  module.def("score", run_score);
  module.def("read_sets", read_sets);
  module.def("running_sum", running_sum);
}
