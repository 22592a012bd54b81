#include "io/overlap/identity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/run/folder.hpp"

namespace permsea::io {
namespace {

const Settings::value_type own_mode = {"mode", "overlap"};

bool is_of_overlap(const Settings& stored) { return std::ranges::count(stored, own_mode) > 0; }

std::vector<analysis::Choice> choices_of(const Options& options, const InputOptions& input,
                                         const ListInputs& lists) {
  std::vector<analysis::Choice> choices;
  const auto add = [&](const char* name, const analysis::Choice::Value& value) {
    choices.push_back({name, value, {}});
  };
  const auto text_of = [](std::optional<double> limit) {
    return limit ? fmt::format("{}", *limit) : "";
  };
  add("min-size", std::uint64_t{options.min_size});
  add("max-size", std::uint64_t{options.max_size});
  add("adjust", std::string(adjust_names[std::size_t(options.adjust)]));
  add("match", std::string(match_rule_names[std::size_t(options.match)]));
  add("max-padj", text_of(lists.max_padj));
  add("min-logfc", text_of(lists.min_logfc));
  add("direction", lists.direction);
  add("background-column", lists.background_column);
  add("drop-untested", lists.drop_untested);
  InputOptions::for_each_choice(input, add);
  return choices;
}

}  // namespace

OverlapIdentity::OverlapIdentity(const ListStudy& study, const Options& options,
                                 const InputOptions& input, const ListInputs& lists)
    : identity_{{}, choices_of(options, input, lists), study.inputs, 0} {
  const auto initial = choices_of({}, {}, {});
  for (std::size_t i = 0; i < initial.size(); ++i) identity_.choices[i].initial = initial[i].value;
}

Settings OverlapIdentity::settings() const {
  Settings settings = analysis::stored_form(identity_);
  std::erase_if(settings, [](const auto& setting) {
    return setting.first == "mode" || setting.first == "permutations";
  });
  settings.insert(settings.begin(), own_mode);
  return settings;
}

std::optional<std::string> OverlapIdentity::difference(Settings stored) const {
  if (!is_of_overlap(stored)) return "was written by another subcommand";
  std::ranges::find(stored, own_mode)->second = mode_names[std::size_t(identity_.mode)];
  const auto mismatch = analysis::mismatch(identity_, stored);
  return mismatch ? std::optional(mismatch->cause) : std::nullopt;
}

bool holds_overlaps(const std::filesystem::path& folder) {
  return is_of_overlap(settings_if_readable(folder).value_or(Settings()));
}

}  // namespace permsea::io
