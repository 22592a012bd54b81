#include "report/figures/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/notices.hpp"
#include "core/sort_distinct.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"
#include "report/figures/tidy_names.hpp"

namespace permsea::report {
namespace {

std::size_t index_of(const std::string& name, std::span<const std::string> names,
                     const char* noun) {
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return found - names.begin();
  }
  std::vector<std::string> near;
  const auto sought = lower_case(name);
  for (const auto& candidate : names) {
    if (lower_case(candidate).find(sought) != std::string::npos) near.push_back(candidate);
  }
  throw InputError(fmt::format("the results have no {} named \"{}\"", noun, name),
                   near.empty() ? "Their names include: " + examples(names)
                                : "Give the whole name, such as: " + examples(near));
}

void require_collections(const ReportRequest& request, const RunView& run) {
  if (request.collections.empty()) return;
  if (run.collections.empty()) {
    throw InputError("these results do not say which collection a set is of",
                     "Leave out `collection`, and name the sets with `plot`.");
  }
  std::vector<std::string> names = run.collections;
  sort_distinct(names);
  for (const std::string& name : request.collections) index_of(name, names, "collection");
}

}  // namespace

std::vector<std::size_t> indices_of(const std::vector<std::string>& names,
                                    std::span<const std::string> all, const char* noun) {
  std::vector<std::size_t> indices(names.empty() ? all.size() : 0);
  std::iota(indices.begin(), indices.end(), 0);
  for (const auto& name : names) {
    const std::size_t index = index_of(name, all, noun);
    if (std::ranges::count(indices, index) == 0) indices.push_back(index);
  }
  return indices;
}

Choice::Choice(const ReportRequest& request, const RunView& run)
    : request_(request),
      run_(run),
      contrasts_(indices_of(request.contrasts, run.contrasts, "contrast")) {
  for (const auto& name : request.sets) {
    const bool is_name = std::ranges::count(run.sets, name) > 0;
    named_.insert(index_of(name, is_name ? run.sets : run.titles, "set"));
  }
  require_collections(request, run);
  if (request.style.tidy_names) tidy_names_ = tidy_names(run.titles, run.genes);
}

const std::string& Choice::label_of(std::uint32_t set) const {
  return tidy_names_.empty() ? run_.titles[set] : tidy_names_[set];
}

Findings Choice::findings(std::size_t contrast) {
  Findings findings = run_.findings(contrast);
  const auto rename = [&](const char* flag, const std::string& name, const std::string& own,
                          const std::string& opposite) {
    if (name.empty()) return own;
    if (own.empty()) {
      throw InputError("these results have no direction", fmt::format("Leave out {}.", flag));
    }
    if (lower_case(name) == lower_case(opposite) && name != own) {
      throw InputError(
          fmt::format("{} {} names the wrong side: that one is {}", flag, quote(name), quote(own)),
          "It only renames. To turn the comparison round, run it with the opposite `contrast`.");
    }
    const auto same_flag = [&](const std::string& seen) { return seen.starts_with(flag); };
    renamed_.insert(flag + own);
    if (std::ranges::count_if(renamed_, same_flag) > 1) {
      throw InputError(fmt::format("{} would give one name to different things", flag),
                       "The contrasts compare different groups. Choose one with `contrast`.");
    }
    return name;
  };
  const FigureStyle& style = request_.style;
  std::string positive = rename("`positive`", style.positive, findings.positive, findings.negative);
  findings.negative = rename("`negative`", style.negative, findings.negative, findings.positive);
  findings.positive = std::move(positive);
  return findings;
}

bool Choice::is_eligible(const FoundSet& set) const {
  return request_.collections.empty() ||
         std::ranges::count(request_.collections, run_.collections[set.set]) > 0;
}

std::vector<FoundSet> Choice::among(std::span<const FoundSet> sets, std::size_t usual) const {
  const bool is_told = request_.top > 0 || !named_.empty();
  const auto passes = [](const FoundSet& set) {
    return verdict_of(set) != Verdict::not_significant;
  };
  const bool only_passing = !is_told && std::ranges::any_of(sets, [&](const FoundSet& set) {
    return is_eligible(set) && passes(set);
  });
  std::size_t room = is_told ? request_.top : usual;
  std::vector<FoundSet> chosen;
  for (const FoundSet& set : sets) {
    const bool is_top = room > 0 && is_eligible(set) && (passes(set) || !only_passing);
    if (is_top) --room;
    if (is_top || named_.contains(set.set)) chosen.push_back(set);
  }
  return chosen;
}

}  // namespace permsea::report
