#include "analysis/identity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/notices.hpp"
#include "core/text.hpp"
#include "nulls/null.hpp"

namespace permsea::analysis {
namespace {

constexpr std::string_view checksum_suffix = "-checksum";

template <class Enum, std::size_t count>
std::string name_of(std::optional<Enum> value, const std::array<std::string_view, count>& names) {
  return value ? std::string(names[std::size_t(*value)]) : "";
}

std::vector<std::pair<const char*, Choice::Value>> in_force(const Study& study,
                                                            const Options& options) {
  // A member that is added to Options stops this compiling, until it is listed or passed over.
  const auto& [permutations, seed, min_size, max_size, weight, alternative, keep_null, refine,
               precision, collapse, duplicates, match, strict, metric, null, class_column, blocks,
               contrasts, design, values, split, adjust, scale] = options;
  const Mode mode = study.mode;
  return {
      {"seed", seed},
      {"min-size", std::uint64_t{min_size}},
      {"max-size", std::uint64_t{max_size}},
      {"weight", weight},
      {"alternative", std::string(alternative_names[std::size_t(alternative)])},
      {"keep-null", keep_null},
      {"no-refine", !refine},
      {"precision", precision},
      {"collapse",
       name_of(mode == Mode::model ? collapse : collapse_rule(options, mode), merge_names)},
      {"duplicates", name_of(duplicates, merge_names)},
      {"match", std::string(match_rule_names[std::size_t(match)])},
      {"metric",
       name_of(mode == Mode::phenotype ? study.contrasts.front().metric : metric, metric_names)},
      {"null", std::string(nulls::null_named(null, mode).name())},
      {"class-column", class_column},
      {"blocks", blocks},
      {"contrast", contrasts},
      {"design", design},
      {"values", name_of(values, values_names)},
      {"split", split},
      {"adjust", std::string(adjust_names[std::size_t(adjust)])},
      {"scale", name_of(scale, scale_names)},
  };
}

std::string text_of(const Choice::Value& value) {
  if (const auto* list = std::get_if<std::vector<std::string>>(&value))
    return fmt::format("{}", fmt::join(*list, ", "));
  return std::visit([](const auto& one) { return fmt::format("{}", one); }, value);
}

std::optional<std::string> find(const Settings& settings, std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Settings::value_type::first);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

std::string stored_value(const Choice& choice, const Settings& stored) {
  return find(stored, choice.name).value_or(text_of(choice.initial));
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

Identity identity_of(const Study& study, const Options& options) {
  Identity identity = {study.mode, {}, study.inputs, options.permutations};
  const auto chosen = in_force(study, options);
  const auto initial = in_force(study, {});
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    // A screen of lists stores finished rows, and no counts.
    const bool keeps_counts =
        study.mode != Mode::preranked && std::string_view(chosen[i].first) == "adjust";
    identity.choices.push_back(
        {chosen[i].first, chosen[i].second, initial[i].second, keeps_counts});
  }
  return identity;
}

Settings stored_form(const Identity& identity) {
  Settings settings = {{"mode", std::string(mode_names[std::size_t(identity.mode)])},
                       {"permutations", std::to_string(identity.permutations)}};
  for (const Choice& choice : identity.choices)
    settings.emplace_back(choice.name, text_of(choice.value));
  std::map<std::string, std::vector<std::string>> checksums;
  for (const InputFile& input : identity.inputs) checksums[input.role].push_back(input.checksum);
  for (const auto& [role, of_files] : checksums)
    settings.emplace_back(role + std::string(checksum_suffix), text_of(of_files));
  return settings;
}

std::uint64_t permutations_of(const Settings& stored) {
  std::uint64_t count = 0;
  return read_number(find(stored, "permutations").value_or(""), count) ? count : 0;
}

bool is_same_run(const Identity& identity, const Settings& stored) {
  return !mismatch(identity, stored) && permutations_of(stored) == identity.permutations &&
         std::ranges::all_of(identity.choices, [&](const Choice& choice) {
           return stored_value(choice, stored) == text_of(choice.value);
         });
}

std::optional<Mismatch> mismatch(const Identity& identity, const Settings& stored) {
  const Settings own = stored_form(identity);
  if (find(stored, "mode") != find(own, "mode")) {
    return written_with("the subcommand " + find(stored, "mode").value_or("?"),
                        "the subcommand " + find(own, "mode").value_or("?"));
  }
  for (const Choice& choice : identity.choices) {
    const std::string theirs = stored_value(choice, stored);
    const std::string ours = text_of(choice.value);
    if (theirs != ours && !choice.keeps_counts)
      return written_with(as_option(choice.name, theirs), as_option(choice.name, ours));
  }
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

}  // namespace permsea::analysis
