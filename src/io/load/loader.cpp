#include "io/load/loader.hpp"

#include <fmt/format.h>

namespace permsea::io {

ByteStream open_input(const HeldTexts& texts, const std::string& role, const std::string& path) {
  const auto held = texts.find({role, path});
  if (held == texts.end()) return ByteStream(path);
  ByteStream bytes(path, held->second);
  bytes.is_frame = true;
  return bytes;
}

Loader::Loader(InputOptions given, const Options& settings, unsigned thread_count, Notices& said,
               HeldInputs in_memory)
    : input(std::move(given)),
      held(std::move(in_memory)),
      options(settings),
      threads(thread_count),
      notices(said),
      unmet_sheets(input.sheets) {
  // --match exact also leaves cells with several names whole, unless --joined-names says otherwise.
  if (input.joined_names.empty() && options.match == Match::exact) input.joined_names = "keep";
}

void Loader::record_held(const std::string& role, const std::string& name) {
  files.push_back({role, name, "in memory"});
}

void Loader::check_idle_flags() const {
  if (!unmet_sheets.empty()) {
    throw InputError(
        fmt::format("`sheet={}` is not a sheet of any workbook that was read", unmet_sheets[0]),
        "Check its name, or leave `sheet` out.");
  }
  const auto check = [&](const char* flag, const auto& value, const char* needed) {
    if (value.empty() || input.applied.contains(flag)) return;
    notices.warn("no-effect", {}, fmt::format("{} has no effect, as no {} was read", flag, needed));
  };
  check("`chip_column`", input.chip_column, "chip");
  check("`set_column`", input.set_columns, "table of sets");
  check("`member_column`", input.member_column, "table of sets");
  check("`set_descriptions`", input.set_descriptions, "GMT or GMX file");
  check("`sample_id_column`", input.sample_id_column, "sample sheet");
  check("`samples_in`", input.samples_in, "plain table of expression");
  check("`list_column`", input.list_columns, "table of scores");
}

void Loader::refuse_layer(const std::string& name, const char* flag) const {
  if (input.layer.empty()) return;
  throw InputError(name + ": `layer` applies only to AnnData",
                   fmt::format("Leave it out, or give an .h5ad file as `{}`.", flag));
}

}  // namespace permsea::io
