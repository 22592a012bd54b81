#include "study/gene_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "permsea/error.hpp"
#include "study/match.hpp"

namespace permsea::study {
namespace {

std::string_view name_of(Merge rule) { return merge_names[static_cast<std::size_t>(rule)]; }

double merge_values(Merge rule, std::span<double> values) {
  const auto end =
      std::remove_if(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  values = values.first(end - values.begin());
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);  // So that sums do not depend on the order of rows.
  const std::size_t count = values.size();
  switch (rule) {
    case Merge::absmax:
      return -values.front() > values.back() ? values.front() : values.back();
    case Merge::min:
      return values.front();
    case Merge::median:
      return std::midpoint(values[(count - 1) / 2], values[count / 2]);
    case Merge::mean:
    case Merge::sum: {
      constexpr double most = std::numeric_limits<double>::max();
      const double sum =
          std::clamp(std::accumulate(values.begin(), values.end(), 0.0), -most, most);
      return rule == Merge::sum ? sum : sum / count;
    }
    default:
      return values.back();
  }
}

/// A spreadsheet's row of totals, or the reads that STAR or HTSeq gave to no gene.
bool is_summary(const std::string& id) {
  constexpr std::array<std::string_view, 13> names = {"Total",
                                                      "TOTAL",
                                                      "total",
                                                      "Grand Total",
                                                      "N_unmapped",
                                                      "N_multimapping",
                                                      "N_noFeature",
                                                      "N_ambiguous",
                                                      "no_feature",
                                                      "ambiguous",
                                                      "too_low_aQual",
                                                      "not_aligned",
                                                      "alignment_not_unique"};
  return id.starts_with("__") || std::ranges::find(names, id) != names.end();
}

/// Each row's number in `distinct`, or `unmatched` if the row does not name a gene.
Numbers number_rows(const Names& ids, NameIndex& distinct, const std::string& origin,
                    Notices& notices) {
  Numbers numbers;
  Names summaries;
  for (const std::string& id : ids) {
    if (is_summary(id)) summaries.push_back(id);
    numbers.push_back(names_no_gene(id) || is_summary(id) ? unmatched : distinct.add(id));
    limits::genes.check(distinct.size(), origin);
  }
  if (distinct.size() == 0) {
    throw InputError(origin + ": no row has a gene name",
                     "Name the column of genes with `id_column`.");
  }
  if (const std::size_t nameless = std::ranges::count_if(ids, names_no_gene); nameless > 0) {
    notices.warn(
        "nameless-rows", origin,
        fmt::format(
            "{} left out, as the gene name is empty or NA, a dash, or an error such as #N/A",
            counted(nameless, "row")));
  }
  if (!summaries.empty()) {
    notices.warn("summary-rows", origin,
                 fmt::format("{} of totals left out: {}", counted(summaries.size(), "row"),
                             examples(summaries)));
  }
  return numbers;
}

/// The gene of each of `ids`; empty where the chip has none.
Names mapped_by(const Chip& chip, const Names& ids, Match rule, const std::string& origin,
                Notices& notices) {
  Names genes;
  Names lost;
  for (const std::uint32_t probe : match_names(ids, chip.probes, rule, origin, notices)) {
    if (probe == unmatched || chip.genes[probe].empty()) lost.push_back(ids[genes.size()]);
    genes.push_back(probe == unmatched ? "" : chip.genes[probe]);
  }
  if (lost.size() == ids.size()) {
    throw InputError(
        fmt::format("{}: none of its probes ({}) is in {} ({})", chip.origin,
                    spread_examples(chip.probes.names()), origin, spread_examples(ids)),
        "Use the chip for this platform, or leave `chip` out.");
  }
  if (!lost.empty()) {
    const std::string text =
        fmt::format("{} of {} left out, having no gene in {}: {}", with_commas(lost.size()),
                    counted(ids.size(), "identifier"), chip.origin, examples(lost));
    2 * lost.size() > ids.size() ? notices.warn("unmapped-ids", origin, text)
                                 : notices.note("unmapped-ids", origin, text);
  }
  return genes;
}

/// The positions of `names`, sorted by the bytes of the name.
Numbers byte_order(const Names& names) {
  // Most comparisons are settled by the first eight bytes, taken as one number.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys;
  for (const std::string& name : names) {
    std::uint64_t start = 0;
    for (std::size_t i = 0; i < 8; ++i)
      start = start << 8 | static_cast<std::uint8_t>(i < name.size() ? name[i] : 0);
    keys.emplace_back(start, keys.size());
  }
  std::ranges::sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : names[a.second] < names[b.second];
  });
  Numbers order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(key.second);
  return order;
}

}  // namespace

GeneRows::GeneRows(const Names& ids, const Assembly& assembly, const std::string& origin,
                   Notices& notices)
    : origin_(origin),
      collapse_(assembly.options.collapse.value_or(
          assembly.usual_collapse.value_or(collapse_rule({}, assembly.purpose.mode)))) {
  duplicates_ = assembly.options.duplicates.value_or(collapse_);
  const std::optional<Chip>& chip = assembly.chip;

  id_of_row_ = number_rows(ids, ids_, origin, notices);
  warn_of_dates(ids_.names(), origin, notices);

  const Names mapped =
      chip ? mapped_by(*chip, ids_.names(), assembly.options.match, origin, notices) : Names();
  const Names& names = chip ? mapped : ids_.names();
  Numbers gene_of_id(names.size(), unmatched);
  for (const std::uint32_t id : byte_order(names)) {
    if (names[id].empty()) continue;
    if (genes_.empty() || genes_.back() != names[id]) genes_.push_back(names[id]);
    gene_of_id[id] = genes_.size() - 1;
  }
  if (chip) {
    const std::string rule = fmt::format(", with `collapse={}`", name_of(collapse_));
    notices.note("mapped-ids", origin,
                 fmt::format("{} mapped to {}{}",
                             counted(names.size() - std::ranges::count(names, ""), "identifier"),
                             counted(genes_.size(), "gene"), assembly.has_values ? rule : ""));
  }

  group_rows(gene_of_id);
}

void GeneRows::group_rows(const Numbers& gene_of_id) {
  offsets_.assign(genes_.size() + 1, 0);
  for (const std::uint32_t id : id_of_row_) {
    gene_of_row_.push_back(id == unmatched ? unmatched : gene_of_id[id]);
    if (gene_of_row_.back() != unmatched) ++offsets_[gene_of_row_.back()];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  rows_.resize(offsets_.back());
  for (std::size_t row = id_of_row_.size(); row-- > 0;) {
    if (gene_of_row_[row] != unmatched) rows_[--offsets_[gene_of_row_[row]]] = row;
  }
  for (std::size_t gene = 0; gene < genes_.size(); ++gene) {
    std::sort(rows_.begin() + offsets_[gene], rows_.begin() + offsets_[gene + 1],
              [&](std::uint32_t a, std::uint32_t b) { return id_of_row_[a] < id_of_row_[b]; });
  }
}

double merge_gene(std::span<const std::uint32_t> rows, const Numbers& id_of_row,
                  std::span<double> values, Merge duplicates, Merge collapse) {
  std::size_t ids = 0;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    while (end < rows.size() && id_of_row[rows[end]] == id_of_row[rows[first]]) ++end;
    values[ids++] = merge_values(duplicates, values.subspan(first, end - first));
  }
  return merge_values(collapse, values.first(ids));
}

std::string GeneRows::repeats(std::size_t first, std::size_t end) const {
  std::vector<std::uint8_t> times(ids_.size());
  std::vector<bool> has_id(genes_.size());
  Names repeated;
  for (std::size_t row = first; row < end; ++row) {
    const std::uint32_t gene = gene_of_row_[row];
    if (gene == unmatched) continue;
    std::uint8_t& met = times[id_of_row_[row]];
    if (met == 0 && has_id[gene] && collapse_ == Merge::refuse) {
      throw InputError(fmt::format("{}: several identifiers map to {}", origin_, genes_[gene]),
                       "Choose how to merge them with `collapse`.");
    }
    has_id[gene] = true;
    if (met == 1) repeated.push_back(ids_.names()[id_of_row_[row]]);
    if (met < 2) ++met;
  }
  if (repeated.empty()) return {};
  const std::string what = counted(repeated.size(), "identifier") + " on more than one row";
  if (duplicates_ == Merge::refuse) {
    throw InputError(fmt::format("{}: {}: {}", origin_, what, examples(repeated)),
                     "Remove the repeats, or choose how to merge them with `duplicates`.");
  }
  return fmt::format("{}, merged with `duplicates={}`: {}", what, name_of(duplicates_),
                     examples(repeated));
}

void GeneRows::warn_of_repeats(Notices& notices) const {
  const std::string text = repeats(0, id_of_row_.size());
  if (!text.empty()) notices.warn("repeated-ids", origin_, text);
}

}  // namespace permsea::study
