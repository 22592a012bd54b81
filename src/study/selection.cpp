#include "study/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/notices.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

std::size_t list_size(const Contrast& contrast) {
  if (contrast.stored) return contrast.stored->genes;
  return contrast.genes.size() + std::ranges::count_if(contrast.scores, is_present);
}

Selection select_sets(const Study& study, const Contrast& contrast, const Options& options) {
  const std::size_t genes = list_size(contrast);
  const bool has_all = genes == study.genes.size();
  if (!has_all && contrast.stored && contrast.scores.empty()) {
    Contrast list = contrast;
    study.fetch_scores({&list, 1}, 1);
    return select_sets(study, list, options);
  }
  std::vector<std::uint8_t> listed(has_all ? 0 : study.genes.size());
  if (!has_all) {
    std::ranges::transform(contrast.scores, listed.begin(), is_present);
    for (const std::uint32_t gene : contrast.genes) listed[gene] = 1;
  }
  Selection selection;
  for (std::uint32_t set = 0; set < study.sets.names.size(); ++set) {
    const auto members = study.sets.members_of(set);
    std::uint32_t size = has_all ? members.size() : 0;
    if (!has_all) {
      for (const std::uint32_t gene : members) size += listed[gene];
    }
    if (size < std::max(options.min_size, 1U)) {
      selection.left_out.push_back({set, size, LeftOut::too_small});
    } else if (size > options.max_size) {
      selection.left_out.push_back({set, size, LeftOut::too_large});
    } else if (size == genes) {
      selection.left_out.push_back({set, size, LeftOut::whole_list});
    } else {
      selection.tested.push_back(set);
      selection.sizes.push_back(size);
    }
  }
  return selection;
}

std::vector<std::string> sets_left_out(const Study& study, const std::vector<LeftOutSet>& left_out,
                                       LeftOut reason) {
  std::vector<std::string> names;
  for (const LeftOutSet& set : left_out) {
    if (set.reason == reason) names.push_back(study.sets.names[set.set]);
  }
  return names;
}

std::string reason_text(LeftOut reason, const Options& options, const char* genes) {
  switch (reason) {
    case LeftOut::too_small:
      return fmt::format("fewer than {} in the {}", counted(std::max(options.min_size, 1U), "gene"),
                         genes);
    case LeftOut::too_large:
      return fmt::format("more than {} in the {}", counted(options.max_size, "gene"), genes);
    default:
      return fmt::format("every gene of the {}", genes);
  }
}

std::string left_out_text(const Study& study, const Selection& selection, const Options& options,
                          const char* genes) {
  std::string text;
  for (const LeftOut reason : reasons) {
    const std::size_t count = std::ranges::count(selection.left_out, reason, &LeftOutSet::reason);
    if (count == 0) continue;
    text += fmt::format("{}{} with {}", text.empty() ? "" : ", ", with_commas(count),
                        reason_text(reason, options, genes));
  }
  return fmt::format("{} of {} left out: {}", with_commas(selection.left_out.size()),
                     counted(study.sets.names.size(), "set"), text);
}

}  // namespace permsea::study
