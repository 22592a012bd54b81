// permsea._core: permsea/job.hpp for Python. _core.pyi describes it. Whatever takes time runs
// without the GIL.
#include "convert.hpp"

namespace permsea::python {
namespace {

template <class Number>
using Vector = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Python makes the exception, as it words the message for its arguments.
void raise_in_python(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const char* const name = error.status() == ExitStatus::bad_input ? "InputError"
                             : error.status() == ExitStatus::stopped ? "Stopped"
                                                                     : "RunError";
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

struct Kept {
  std::shared_ptr<const KeptRun> run;
};

/// Returns (job.*function)(values...), with the GIL released.
auto call(Job& job, auto function, auto... values) {
  return without_gil([&] { return (job.*function)(std::move(values)...); });
}

void bind_job(nb::module_& module) {
  using nb::handle;
  nb::class_<Job>(module, "Job")
      .def(nb::init())
      .def("run",
           [](Job& job, handle analysis, handle options, handle inputs, handle typed) {
             Finished finished = call(job, &Job::run, text_of(analysis), arguments_of(options),
                                      inputs_of(inputs), text_of(typed));
             return nb::make_tuple(to_python(std::move(finished.results)),
                                   finished.kept ? nb::cast(Kept{finished.kept}) : nb::none());
           })
      .def("check",
           [](Job& job, handle analysis, handle options, handle inputs) {
             return to_str(call(job, &Job::check, text_of(analysis), arguments_of(options),
                                inputs_of(inputs)));
           })
      .def("read_sets",
           [](Job& job, handle options, handle inputs) {
             return to_python(call(job, &Job::read_sets, arguments_of(options), inputs_of(inputs)));
           })
      .def(
          "report",
          [](Job& job, handle folder, handle options) {
            nb::list files;
            for (const auto& file : call(job, &Job::report, text_of(folder), arguments_of(options)))
              files.append(nb::bytes(file.c_str()));
            return files;
          })
      .def("download",
           [](Job& job, handle names, handle options) {
             return to_python({call(job, &Job::download, texts_of(names), arguments_of(options))});
           })
      .def("cancel", &Job::cancel)
      .def("note",
           [](Job& job, const char* code, const char* subject, const char* text) {
             job.note({Notice::Level::note, code, subject, text});
           })
      .def("notices", [](const Job& job) { return to_python(job.notices()); })
      .def("progress", [](const Job& job) -> nb::object {
        const std::optional<Progress> progress = job.progress();
        if (!progress) return nb::none();
        return nb::make_tuple(int(progress->stage), progress->done, progress->total);
      });
}

void bind_folders(nb::module_& module) {
  using nb::handle;
  nb::class_<Kept>(module, "Kept")
      .def("expression", [](const Kept& kept) { return to_python(kept.run->expression()); })
      .def("save", [](const Kept& kept, handle folder, bool overwrite, bool report) {
        const Destination to = {text_of(folder), overwrite, report};
        without_gil([&] { kept.run->save(to); });
      });
  module.def("load", [](handle folder, handle contrasts) {
    return to_python(without_gil(std::bind_front(load, text_of(folder), texts_of(contrasts))));
  });
  module.def("load_matrix", [](handle folder, handle column, handle contrasts) {
    return to_python(without_gil(
        std::bind_front(load_matrix, text_of(folder), text_of(column), texts_of(contrasts))));
  });
  module.def("copy_run", [](handle source, handle folder, bool overwrite, bool report) {
    without_gil(std::bind_front(copy_run, text_of(source),
                                Destination{text_of(folder), overwrite, report}));
  });
}

nb::object curve(const Vector<double>& scores, const Vector<std::uint32_t>& hits, double weight) {
  return to_python(
      {running_sum({scores.data(), scores.size()}, {hits.data(), hits.size()}, weight)});
}

nb::object place(const Vector<std::uint32_t>& ranking, const Vector<std::uint32_t>& members,
                 const Vector<std::uint32_t>& down) {
  return to_python(place_set({ranking.data(), ranking.size()}, {members.data(), members.size()},
                             {down.data(), down.size()}));
}

nb::object defaults(nb::handle analysis) {
  Value::Record all;
  for (const auto& [name, values] : default_arguments(text_of(analysis)))
    all.emplace_back(name, Value{values});
  return to_python({all});
}

}  // namespace
}  // namespace permsea::python

NB_MODULE(_core, module) {
  using namespace permsea::python;
  // A result that is still alive at exit, as in a notebook, is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("version") = to_str(permsea::version());
  bind_job(module);
  bind_folders(module);
  module.def("running_sum", curve);
  module.def("place_set", place);
  module.def("default_arguments", defaults);
}
