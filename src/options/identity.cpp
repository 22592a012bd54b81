#include "options/identity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/notices.hpp"
#include "core/text.hpp"

namespace permsea {
namespace {

constexpr std::string_view checksum_suffix = "-checksum";

std::optional<std::string> find(const Settings& settings, std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Settings::value_type::first);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

std::string stored_value(const Identity::Setting& own, const Settings& stored) {
  return find(stored, own.name).value_or(own.initial);
}

std::string as_option(std::string name, const std::string& value) {
  std::ranges::replace(name, '-', '_');
  if (value.empty() || value == "false") return fmt::format("no `{}`", name);
  return value == "true" ? fmt::format("`{}`", name) : fmt::format("`{}={}`", name, value);
}

Mismatch written_with(const std::string& theirs, const std::string& ours) {
  return {fmt::format("was written with {}, but this run has {}", theirs, ours),
          fmt::format("Use {} to resume it", theirs)};
}

}  // namespace

Identity identity_of(Request in_force, std::vector<InputFile> inputs, bool has_signs) {
  Identity identity = {in_force.analysis, {}, std::move(inputs)};
  Request usual = {in_force.analysis};
  usual.options.signs = has_signs ? Signs::ignore : in_force.options.signs;
  const OptionTable chosen = options_of(in_force);
  const OptionTable initial = options_of(usual);
  for (std::size_t i = 0; i < chosen.rows().size(); ++i) {
    const Option& row = chosen.rows()[i];
    if (row.name == "permutations") identity.permutations = std::stoull(row.text());
    if (row.effect == Option::Effect::none) continue;
    identity.settings.push_back(
        {row.name, row.text(), initial.rows()[i].text(), row.effect == Option::Effect::verdicts});
  }
  return identity;
}

Settings stored_form(const Identity& identity) {
  Settings settings = {{"mode", identity.analysis}};
  if (identity.analysis != "overlap")
    settings.emplace_back("permutations", std::to_string(identity.permutations));
  for (const Identity::Setting& own : identity.settings) settings.emplace_back(own.name, own.value);
  std::map<std::string, std::vector<std::string>> checksums;
  for (const InputFile& input : identity.inputs) checksums[input.role].push_back(input.checksum);
  for (const auto& [role, of_files] : checksums) {
    settings.emplace_back(role + std::string(checksum_suffix),
                          fmt::format("{}", fmt::join(of_files, ", ")));
  }
  return settings;
}

Settings all_settings(Request in_force, const Identity& identity) {
  Settings settings = {{"mode", identity.analysis}};
  const OptionTable table = options_of(in_force);
  for (const Option& row : table.rows()) settings.emplace_back(row.name, row.text());
  for (const auto& [name, value] : stored_form(identity)) {
    if (!find(settings, name)) settings.emplace_back(name, value);
  }
  return settings;
}

std::string setting(const Settings& stored, std::string_view name) {
  return find(stored, name).value_or("");
}

std::uint64_t permutations_of(const Settings& stored) {
  std::uint64_t count = 0;
  return read_number(setting(stored, "permutations"), count) ? count : 0;
}

std::optional<Mismatch> mismatch(const Identity& identity, const Settings& stored) {
  if (setting(stored, "mode") != identity.analysis) {
    return written_with("the subcommand " + find(stored, "mode").value_or("?"),
                        "the subcommand " + identity.analysis);
  }
  for (const Identity::Setting& own : identity.settings) {
    const std::string theirs = stored_value(own, stored);
    if (theirs != own.value && !own.keeps_counts)
      return written_with(as_option(own.name, theirs), as_option(own.name, own.value));
  }
  const Settings own = stored_form(identity);
  for (const Settings* settings : {&own, &stored}) {
    for (const auto& [name, value] : *settings) {
      if (!name.ends_with(checksum_suffix) || find(stored, name) == find(own, name)) continue;
      const std::string role = name.substr(0, name.size() - checksum_suffix.size());
      return Mismatch{
          fmt::format("was written for other {} input than this run has", as_option(role, "true")),
          "Pass the same files to resume it"};
    }
  }
  if (permutations_of(stored) <= identity.permutations) return std::nullopt;
  return Mismatch{fmt::format("is of a run with {}, more than this one asks for",
                              counted(permutations_of(stored), "permutation")),
                  "Ask for at least as many"};
}

void require_same(const Identity& identity, const Settings& stored, const std::string& file) {
  if (const auto found = mismatch(identity, stored)) {
    throw InputError(fmt::format("{} {}", file, found->cause),
                     fmt::format("{}, {}", found->remedy, fresh_start));
  }
}

bool is_same_run(const Identity& identity, const Settings& stored) {
  return !mismatch(identity, stored) && permutations_of(stored) == identity.permutations &&
         std::ranges::all_of(identity.settings, [&](const Identity::Setting& own) {
           return stored_value(own, stored) == own.value;
         });
}

}  // namespace permsea
