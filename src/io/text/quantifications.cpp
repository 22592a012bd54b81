#include "io/text/quantifications.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/arithmetic.hpp"
#include "core/limits.hpp"
#include "io/text/cells.hpp"
#include "io/text/table.hpp"
#include "study/match.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;
using study::unmatched;

/// One sample's rows, in the order of their names.
struct Quantities {
  Names ids;
  Names genes;  ///< Empty unless the file gives them.
  std::vector<double> lengths;
  std::vector<double> tpms;
  std::vector<double> reads;
};

Quantities read_quantities(TextFile& file) {
  const Layout layout = read_layout(file, '\t', Header::first_line);
  const auto column = [&](std::initializer_list<std::string_view> headings, const char* what) {
    if (const auto found = layout.find(headings)) return *found;
    throw file.error(fmt::format("it has no column of {}", what),
                     "Give the file as salmon, kallisto or RSEM wrote it.");
  };
  const Indices numbers = {column({"effectivelength", "efflength"}, "effective lengths"),
                           column({"tpm"}, "TPM"),
                           column({"numreads", "estcounts", "expectedcount"}, "counts")};
  const std::size_t genes = layout.find({"geneid"}).value_or(0);
  const Table table = read_table(file, layout, {0, genes}, numbers, 1);
  Indices order = first_indices(table.rows);
  std::ranges::stable_sort(
      order, {}, [&](std::size_t row) -> const std::string& { return table.texts[0][row]; });
  const auto values = [&](std::size_t index) {
    std::vector<double> all = picked(table.values_of(numbers[index]), order);
    const auto odd = std::ranges::find_if_not(all, [](double x) { return x >= 0 && x < 1e15; });
    if (odd == all.end()) return all;
    throw file.error(fmt::format("the {} of {} is {}", layout.name_of(numbers[index]),
                                 table.texts[0][order[odd - all.begin()]], *odd),
                     "Quantify this sample again, or remove its folder.");
  };
  return {picked(table.texts[0], order), genes == 0 ? Names() : picked(table.texts[1], order),
          values(0), values(1), values(2)};
}

/// The row of each transcript, or `unmatched`. The rows' names go to `ids`.
std::vector<std::uint32_t> group(const Origin& folder, const Quantities& first, const Chip* chip,
                                 const Vocabulary& known, Match match, Notices& notices,
                                 Names& ids) {
  Names names = first.genes.empty() || (chip != nullptr && known.count(first.genes) == 0)
                    ? first.ids
                    : first.genes;
  resolve_joined_names(folder, names, known);
  const auto probes = chip == nullptr
                          ? std::vector<std::uint32_t>()
                          : study::match_names(names, chip->probes, match, folder.name(), notices);
  NameIndex genes;
  std::vector<std::uint32_t> rows;
  Names lost;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string gene = chip == nullptr          ? names[i]
                             : probes[i] == unmatched ? ""
                                                      : chip->genes[probes[i]];
    rows.push_back(gene.empty() ? unmatched : genes.add(gene));
    if (gene.empty()) lost.push_back(names[i]);
    if (rows.back() == ids.size())
      ids.push_back(chip == nullptr ? gene : chip->probes.names()[probes[i]]);
  }
  if (lost.empty()) return rows;
  const std::string text =
      fmt::format("{} of {} have no gene: {}", with_commas(lost.size()),
                  counted(names.size(), "transcript"), study::spread_examples(lost));
  if (ids.empty())
    throw folder.error(
        text,
        "Give the GTF of the index as `chip`, or a table of its transcripts and their genes.");
  2 * lost.size() > names.size() ? folder.warn("unmapped-ids", text)
                                 : folder.note("unmapped-ids", text);
  return rows;
}

/// A gene's mean length over the samples, each given as its TPM and that times its length. Where it
/// has no TPM, its length is the geometric mean of the others.
double mean_length(std::span<const double> tpms, std::span<const double> weighted) {
  double sum = 0;
  double logs = 0;
  double seen = 0;
  for (std::size_t i = 0; i < tpms.size(); ++i) {
    if (!(tpms[i] > 0 && weighted[i] > 0)) continue;
    sum += weighted[i] / tpms[i];
    logs += portable_log(weighted[i] / tpms[i]);
    ++seen;
  }
  return seen == 0 ? 0
                   : (sum + (double(tpms.size()) - seen) * portable_exp(logs / seen)) /
                         double(tpms.size());
}

}  // namespace

std::map<std::string, std::string> find_quantifications(const std::string& path) {
  // RSEM writes both of the last two, and its transcripts say more.
  constexpr std::array<std::string_view, 4> endings = {"quant.sf", "abundance.tsv",
                                                       "isoforms.results", "genes.results"};
  std::array<std::map<std::string, std::string>, endings.size()> found;
  std::error_code error;
  for (fs::recursive_directory_iterator file(path, fs::directory_options::follow_directory_symlink,
                                             error);
       !error && file != end(file); file.increment(error)) {
    if (file.depth() == 2) file.disable_recursion_pending();
    std::string name = file->path().filename().native();
    if (name.ends_with(".gz")) name.erase(name.size() - 3);
    const auto* const ending =
        std::ranges::find_if(endings, [&](std::string_view own) { return name.ends_with(own); });
    if (ending == endings.end() || name.starts_with('.')) continue;
    name.erase(name.size() - ending->size());
    name.erase(name.find_last_not_of("._-") + 1);
    // A pipeline may give every sample's file the same name, in a folder of its own.
    const fs::path below = file->path().lexically_relative(path);
    if (file.depth() > 0 &&
        (name.empty() || below.begin()->native().find(name) == std::string::npos))
      name = (name.empty() ? below.parent_path() : below.parent_path() / name).string();
    const auto [other, is_new] = found.at(ending - endings.begin()).emplace(name, file->path());
    if (!is_new)
      throw InputError(fmt::format("{} and {} are both of sample {}", other->second,
                                   file->path().native(), name),
                       "Keep one of them.");
  }
  if (found[2].size() >= found[3].size())
    found[3].clear();
  else
    found[2].clear();
  std::ranges::sort(found, std::greater(), [](const auto& files) { return files.size(); });
  if (found[1].empty()) return found[0];
  throw InputError(fmt::format("{}: it has the results of two programs: {} and {}", path,
                               found[0].begin()->second, found[1].begin()->second),
                   "Give a folder that has those of only one.");
}

Matrix read_quantifications(const Origin& folder, const OpenText& open, const Chip* chip,
                            const Vocabulary& known, Match match, Notices& notices) {
  const auto files = find_quantifications(folder.name());
  const std::size_t width = files.size();
  Matrix matrix = {{}, {}, {}, {}, folder.name(), true};
  Names transcripts;
  std::vector<std::uint32_t> rows;
  std::vector<double> weighted;
  std::vector<double> libraries(width);
  for (const auto& [name, path] : files) {
    open(path, [&](TextFile& file) {
      const Quantities own = read_quantities(file);
      const std::size_t sample = matrix.samples.size();
      if (sample == 0) {
        transcripts = own.ids;
        rows = group(folder, own, chip, known, match, notices, matrix.ids);
        limits::values.check(matrix.ids.size() * width, folder.name());
        weighted = matrix.values = std::vector<double>(matrix.ids.size() * width);
      } else if (own.ids != transcripts) {
        throw file.error(
            "its transcripts are not those of " + files.begin()->second,
            "Quantify every sample against one index, and check that the files are whole.");
      }
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (rows[i] == unmatched) continue;
        matrix.values[rows[i] * width + sample] += own.tpms[i];
        weighted[rows[i] * width + sample] += own.tpms[i] * own.lengths[i];
        libraries[sample] += own.reads[i];
      }
    });
    matrix.samples.push_back(name);
  }

  std::vector<double> totals(width);
  for (std::size_t first = 0; first < matrix.values.size(); first += width) {
    const auto tpms = std::span(matrix.values).subspan(first, width);
    const double length = mean_length(tpms, std::span(weighted).subspan(first, width));
    for (std::size_t sample = 0; sample < width; ++sample) totals[sample] += tpms[sample] *= length;
  }
  for (std::size_t i = 0; i < matrix.values.size(); ++i) {
    if (matrix.values[i] > 0) matrix.values[i] *= libraries[i % width] / totals[i % width];
  }
  folder.note("quantifications",
              fmt::format("{} of {} summed to {}, as tximport's lengthScaledTPM",
                          counted(transcripts.size(), "row"), counted(width, "sample"),
                          counted(matrix.ids.size(), "gene")));
  return matrix;
}

}  // namespace permsea::io
