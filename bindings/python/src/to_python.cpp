#include <type_traits>

#include "convert.hpp"
#include "core/verdict.hpp"
#include "io/overlap/columns.hpp"
#include "io/record/columns.hpp"

namespace permsea::python {
namespace {

std::vector<io::Row> rows_of(const Run& run) {
  std::vector<io::Row> rows;
  for (const ContrastResult& result : run.results) {
    for (const SetResult& set : result.rows) {
      std::string& edge =
          rows.emplace_back(io::Row{run.study.get(), &set, result.contrast, 0, {}}).leading_edge;
      for (const auto gene : set.leading_edge) edge.append(run.study->genes[gene]).push_back(',');
      if (!edge.empty()) edge.pop_back();
    }
  }
  return rows;
}

std::string_view text_in(const io::Text& cell) { return cell.value; }
std::string_view text_in(std::string_view cell) { return cell; }

nb::dict settings_dict(const Settings& given) {
  nb::dict settings;
  for (const auto& [name, value] : given) settings[to_str(name)] = to_str(value);
  return settings;
}

/// A list of str, or an array of float64 or int64.
template <class Row, class Get>
nb::object column_of(const std::vector<Row>& rows, Get get) {
  using Cell = decltype(get(rows.front()));
  if constexpr (!std::is_arithmetic_v<Cell>) {
    nb::list texts;
    for (const Row& row : rows) texts.append(to_str(text_in(get(row))));
    return texts;
  } else {
    std::vector<std::conditional_t<std::is_integral_v<Cell>, std::int64_t, double>> numbers;
    numbers.reserve(rows.size());
    for (const Row& row : rows) numbers.push_back(get(row));
    return to_array(std::move(numbers));
  }
}

nb::dict contrast_of(const Contrast& contrast, const ContrastResult& result) {
  nb::dict parts;
  parts["name"] = to_str(contrast.name);
  parts["positive"] = to_str(contrast.positive);
  parts["negative"] = to_str(contrast.negative);
  parts["weight"] = contrast.weight;
  parts["permutations"] = result.permutations;
  parts["exhaustive"] = result.exhaustive;
  parts["rows"] = result.rows.size();
  parts["best"] = to_array(best_first(result.rows));
  parts["ranking"] = to_array(result.ranked_genes);
  parts["scores"] = to_array(result.ranked_scores);
  parts["log_fold_changes"] = to_array(result.fits.log_fold_changes);
  parts["pvals"] = to_array(result.fits.pvals);
  parts["padjs"] = to_array(result.fits.padjs);
  parts["kept"] = result.kept;
  parts["null_scores"] = to_array(result.null_scores);
  return parts;
}

}  // namespace

nb::str to_str(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::list to_list(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

nb::list to_tuples(std::span<const Notice> notices) {
  nb::list tuples;
  for (const auto& [level, code, subject, text] : notices) {
    const char* const word = level == Notice::Level::note ? "note" : "warning";
    tuples.append(nb::make_tuple(word, to_str(code), to_str(subject), to_str(text)));
  }
  return tuples;
}

nb::dict to_dict(const Run& run) {
  const Study& study = *run.study;
  const std::vector<io::Row> rows = rows_of(run);
  nb::dict table;
  nb::dict extra;
  const bool robust = !run.results.empty() && run.results.front().scale.has_value();
  io::for_each_column(robust,
                      [&](const char* name, auto get) { table[name] = column_of(rows, get); });
  io::for_each_extra_column(
      [&](const char* name, auto get) { extra[name] = column_of(rows, get); });
  extra["verdict"] =
      column_of(rows, [](const io::Row& row) { return int(verdict_of(*row.result)); });
  if (run.leading_edges) table["leading_edge"] = to_list(*run.leading_edges);
  nb::list contrasts;
  for (const ContrastResult& result : run.results)
    contrasts.append(contrast_of(study.contrasts[result.contrast], result));

  nb::dict parts;
  parts["table"] = table;
  parts["extra"] = extra;
  parts["compact"] = run.leading_edges.has_value();
  parts["contrasts"] = contrasts;
  parts["genes"] = to_list(study.genes);
  parts["offsets"] = to_array(study.sets.offsets);
  parts["members"] = to_array(study.sets.members);
  parts["settings"] = settings_dict(run.record.settings);
  parts["notices"] = to_tuples(run.record.notices);
  return parts;
}

nb::dict overlaps_to_dict(const OverlapRun& run) {
  const ListStudy& study = run.study;
  std::vector<io::SpelledOverlap> rows;
  nb::list lists;
  for (std::size_t list = 0; list < run.results.size(); ++list) {
    for (const OverlapRow& row : run.results[list].rows)
      rows.push_back({study, list, run.results[list], row});
    const Contrast& contrast = study.contrasts[list];
    lists.append(nb::make_tuple(to_str(contrast.name), to_array(contrast.genes),
                                to_list(study.outside[list])));
  }
  nb::dict table;
  io::for_each_overlap_column([&](const char* name, const char* /*meaning*/, auto get) {
    table[name] = column_of(rows, get);
  });

  nb::dict parts;
  parts["table"] = table;
  parts["has_theme"] =
      column_of(rows, [](const io::SpelledOverlap& one) { return one.row.theme >= 0; });
  parts["lists"] = lists;
  parts["background"] = to_list(study.genes);
  parts["settings"] = settings_dict(run.record.settings);
  parts["notices"] = to_tuples(run.record.notices);
  return parts;
}

nb::dict scores_to_dict(NamedScores named) {
  nb::dict parts;
  parts["cells"] = to_list(named.cells);
  parts["sets"] = to_list(named.scores.sets);
  parts["sizes"] = to_array(std::move(named.scores.sizes));
  parts["score"] = to_array(std::move(named.scores.score));
  parts["z"] = to_array(std::move(named.scores.z));
  parts["pval"] = to_array(std::move(named.scores.pval));
  parts["notices"] = to_tuples(named.scores.notices);
  return parts;
}

}  // namespace permsea::python
