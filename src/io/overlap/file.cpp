#include "io/overlap/file.hpp"

#include <algorithm>

#include "io/record/layout.hpp"
#include "io/record/settings.hpp"
#include "io/record/shared_parts.hpp"

namespace permsea::io {

OverlapFile::OverlapFile(const std::filesystem::path& folder)
    : h5_(folder / results_name, results_format_version,
          "Run the analysis again, with `overwrite`."),
      settings_(read_settings(h5_)) {
  read_names(h5_, study_);
  const RowRange all = {0, study_.sets.names.size()};
  study_.sets.collections = h5_.text("/sets/collection", all);
  study_.sets.listed_sizes = h5_.numbers<std::uint32_t>("/sets/listed_size", all);
  read_lists();
  study_.tested_sets =
      read_indices(h5_, "/results/set_index", all.count, RowRange{0, row_offsets_[1]});
  std::ranges::sort(study_.tested_sets);

  const auto roles = h5_.text_attribute("input_roles");
  const auto names = h5_.text_attribute("input_names");
  const auto checksums = h5_.text_attribute("input_checksums");
  h5_.require(names.size() == roles.size() && checksums.size() == roles.size(), "input_names");
  for (std::size_t i = 0; i < roles.size(); ++i)
    study_.inputs.push_back({roles[i], names[i], checksums[i]});
}

void OverlapFile::read_lists() {
  const auto names = h5_.text("/contrasts/name");
  h5_.require(!names.empty(), "/contrasts/name");
  row_offsets_ = read_offsets(h5_, "/contrasts/row_offsets", names.size(), "/results/pval");
  significant_ = h5_.numbers<std::uint32_t>("/contrasts/significant", RowRange{0, names.size()});
  const auto genes = read_indices(h5_, "/lists/gene", study_.genes.size());
  const auto offsets = read_offsets(h5_, "/lists/offsets", names.size(), "/lists/gene");
  const auto outside = h5_.text("/lists/outside");
  const auto ends = read_offsets(h5_, "/lists/outside_offsets", names.size(), "/lists/outside");
  for (std::size_t i = 0; i < names.size(); ++i) {
    Contrast& list = study_.contrasts.emplace_back();
    list.name = names[i];
    list.genes.assign(genes.begin() + offsets[i], genes.begin() + offsets[i + 1]);
    study_.outside.emplace_back(outside.begin() + ends[i], outside.begin() + ends[i + 1]);
  }
}

ListResult OverlapFile::result(std::size_t list, std::size_t most) const {
  const RowRange range = {row_offsets_[list],
                          std::min<std::size_t>(row_offsets_[list + 1] - row_offsets_[list], most)};
  const auto sets = read_indices(h5_, "/results/set_index", study_.sets.names.size(), range);
  const auto themes = h5_.numbers<std::int32_t>("/results/theme_index", range);
  const auto overlaps = h5_.numbers<std::uint32_t>("/results/overlap", range);
  const auto pvals = h5_.numbers<double>("/results/pval", range);
  const auto logarithms = h5_.numbers<double>("/results/log10_pval", range);
  const auto padjs = h5_.numbers<double>("/results/padj", range);

  const std::vector<std::uint32_t>& genes = study_.contrasts[list].genes;
  std::vector<bool> is_listed(study_.genes.size());
  for (const std::uint32_t gene : genes) is_listed[gene] = true;
  ListResult result;
  for (std::size_t i = 0; i < range.count; ++i) {
    const auto members = study_.sets.members_of(sets[i]);
    const OverlapCounts counts = {std::uint32_t(study_.genes.size()), std::uint32_t(genes.size()),
                                  std::uint32_t(members.size()), overlaps[i]};
    const std::size_t first = result.genes.size();
    result.rows.push_back({sets[i], counts, themes[i], pvals[i], logarithms[i], padjs[i], first});
    std::ranges::copy_if(members, std::back_inserter(result.genes),
                         [&](std::uint32_t gene) { return is_listed[gene]; });
    if (result.genes.size() - first != overlaps[i] || themes[i] >= std::ssize(study_.sets.names))
      h5_.require(false, "/results");
  }
  return result;
}

ListResult OverlapFile::significant_rows(std::size_t list) const {
  const RowRange all = {row_offsets_[list], row_offsets_[list + 1] - row_offsets_[list]};
  auto themes = h5_.numbers<std::int32_t>("/results/theme_index", all);
  while (!themes.empty() && themes.back() < 0) themes.pop_back();
  ListResult first = result(list, themes.size());
  std::erase_if(first.rows, [](const OverlapRow& row) { return row.theme < 0; });
  return first;
}

}  // namespace permsea::io
