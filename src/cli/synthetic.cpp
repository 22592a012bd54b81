// Only integer arithmetic and correctly rounded operations are used: none of the standard library's
// logarithms, powers or distributions, whose results differ between systems.
#include "cli/synthetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

using Append = SyntheticFile::Append;
using Numbers = std::vector<std::uint32_t>;

constexpr double log_sd_within_donor = 0.25;
constexpr double log_sd_between_donors = 0.5;

enum class Purpose : std::uint8_t { members, planting, factors, values, blemishes, reads };
enum class Table : std::uint8_t { ranks, expression, lists, counts };

/// SplitMix64, which unlike the engines of <random> costs nothing to start afresh for each gene.
class Stream {
 public:
  Stream(std::uint64_t seed, Purpose purpose, std::uint64_t index, Table table = Table::ranks)
      : state_(seed) {
    state_ =
        next() ^ (index << 16 | static_cast<unsigned>(purpose) << 8 | static_cast<unsigned>(table));
    state_ = next();
  }

  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// The sum of twelve uniforms: mean 0, variance 1, and close to normal.
  double normal() {
    std::uint64_t sum = 0;
    for (int pair = 0; pair < 6; ++pair) {
      const std::uint64_t bits = next();
      sum += (bits >> 32) + (bits & 0xFFFFFFFF);
    }
    return static_cast<double>(sum) * 0x1p-32 - 6;
  }

  /// `count` distinct entries of `pool`, which is left in another order.
  Numbers choose(std::uint32_t count, Numbers& pool) {
    for (std::size_t i = 0; i < count; ++i)
      std::swap(pool[i], pool[i + next() % (pool.size() - i)]);
    return {pool.begin(), pool.begin() + count};
  }

 private:
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

Numbers all_below(std::uint32_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// "G00042": padded, so that byte order is numeric order.
std::string numbered(const char* prefix, std::uint32_t index, std::uint32_t count) {
  return fmt::format("{}{:0{}}", prefix, index + 1, fmt::formatted_size("{}", count));
}

/// The density falls a little faster than 1 / size^2, as it does in GO and Reactome.
std::uint32_t skewed_size(Stream& stream, std::uint32_t least, std::uint32_t most) {
  constexpr double taper = 0.35;
  while (true) {
    const double size = 1 / (1.0 / least - (1.0 / least - 1.0 / (most + 1)) * stream.uniform());
    if (stream.uniform() >= taper * size / most)
      return std::clamp<std::uint32_t>(size, least, most);
  }
}

/// Several times faster than formatting a double.
void append_fixed(double value, int decimals, std::string& text) {
  std::uint64_t scale = 1;
  for (int i = 0; i < decimals; ++i) scale *= 10;
  const auto units = static_cast<std::uint64_t>(std::floor(std::abs(value) * scale + 0.5));
  std::array<char, 24> digits;
  char* first = digits.data() + digits.size();
  int place = 0;
  for (std::uint64_t rest = units; rest > 0 || place <= decimals; rest /= 10) {
    if (place++ == decimals) *--first = '.';
    *--first = static_cast<char>('0' + rest % 10);
  }
  if (value < 0 && units > 0) *--first = '-';
  text.append(first, digits.data() + digits.size() - first);
}

class Experiment {
 public:
  Experiment(const Recipe& recipe, unsigned threads)
      : recipe_(recipe), threads_(threads), sets_of_gene_(recipe.genes) {
    for (std::uint32_t gene = 0; gene < recipe.genes; ++gene)
      genes_.push_back(numbered("G", gene, recipe.genes));
    Numbers pool = all_below(recipe.genes);
    std::size_t total = 0;
    for (std::uint32_t set = 0; set < recipe.sets; ++set) {
      Stream stream(recipe.seed, Purpose::members, set);
      const std::uint32_t size =
          skewed_size(stream, recipe.min_size, std::min(recipe.max_size, recipe.genes - 1));
      limits::members.check(total += size, "--sets");
      members_.push_back(stream.choose(size, pool));
      for (const std::uint32_t gene : members_.back()) sets_of_gene_[gene].push_back(set);
    }
  }

  void write_sets(const Append& append) const {
    std::string text;
    for (std::uint32_t set = 0; set < recipe_.sets; ++set) {
      text.append(set_name(set)).append("\tsynthetic");
      for (const std::uint32_t gene : members_[set]) text.append(1, '\t').append(genes_[gene]);
      text += '\n';
    }
    append(text);
  }

  void write_truth(const Append& append) const {
    std::string text = "contrast\tset\tdirection\tsize\n";
    for (std::uint32_t list = 0; list <= recipe_.lists; ++list) {
      const Numbers sets = planted(list);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        text +=
            fmt::format("{}\t{}\t{}\t{}\n", list == 0 ? "ranks" : list_name(list - 1),
                        set_name(sets[i]), i % 2 == 0 ? "up" : "down", members_[sets[i]].size());
      }
    }
    append(text);
  }

  void write_classes(const Append& append) const {
    std::string text = fmt::format("{} 2 1\n# A B\n", recipe_.samples);
    for (std::uint32_t sample = 0; sample < recipe_.samples; ++sample) {
      text += sample < class_a() ? "A " : "B ";
    }
    text.back() = '\n';
    append(text);
  }

  void write_ranks(const Append& append) const {
    Shifts shifts(recipe_.sets);
    plant(0, 0, shifts);
    write_rows(Table::ranks, 1, shifts, append);
  }

  void write_lists(const Append& append) const {
    std::string header = "gene";
    Shifts shifts(recipe_.sets);
    for (std::uint32_t list = 0; list < recipe_.lists; ++list) {
      header.append(1, '\t').append(list_name(list));
      plant(list + 1, list, shifts);
    }
    append(header + '\n');
    write_rows(Table::lists, recipe_.lists, shifts, append);
  }

  void write_expression(const Append& append) const {
    std::string header =
        fmt::format("#1.2\n{}\t{}\nNAME\tDescription", recipe_.genes, recipe_.samples);
    Shifts shifts(recipe_.sets);
    for (std::uint32_t sample = 0; sample < recipe_.samples; ++sample) {
      header += numbered(sample < class_a() ? "\tA" : "\tB", sample, recipe_.samples);
      if (sample < class_a()) plant(0, sample, shifts);
    }
    append(header + '\n');
    write_rows(Table::expression, recipe_.samples, shifts, append);
  }

  void write_samples(const Append& append) const {
    std::string text = "sample,donor,condition\n";
    for (std::uint32_t sample = 0; sample < 2 * recipe_.donors; ++sample) {
      text += fmt::format("{},{},{}\n", numbered("s", sample, 2 * recipe_.donors),
                          numbered("d", sample / 2, recipe_.donors),
                          sample % 2 == 0 ? "control" : "treated");
    }
    append(text);
  }

  void write_counts(const Append& append) const {
    constexpr double to_fold_change = LN_2 / log_sd_within_donor;
    const std::uint32_t samples = 2 * recipe_.donors;
    std::string header = "gene";
    Shifts shifts(recipe_.sets);
    for (std::uint32_t sample = 0; sample < samples; ++sample) {
      header += numbered(",s", sample, samples);
      if (sample % 2 == 1) plant(0, sample, shifts, to_fold_change);
    }
    append(header + '\n');
    const std::vector<float> factors = factors_of(Table::counts, samples);
    for (std::uint32_t gene = 0; gene < recipe_.genes; ++gene)
      append(counts_of(gene, values_of(gene, Table::counts, samples, shifts, factors)));
  }

 private:
  /// For each set, the columns in which its genes are shifted, and by how much.
  using Shifts = std::vector<std::vector<std::pair<std::uint32_t, double>>>;

  [[nodiscard]] std::uint32_t class_a() const { return recipe_.samples / 2; }
  [[nodiscard]] std::string set_name(std::uint32_t set) const {
    return numbered("SET", set, recipe_.sets);
  }
  [[nodiscard]] std::string list_name(std::uint32_t list) const {
    return numbered("list", list, recipe_.lists);
  }

  /// Planting 0 is that of both ranks.rnk and the expression; the lists follow.
  [[nodiscard]] Numbers planted(std::uint32_t planting) const {
    Numbers pool = all_below(recipe_.sets);
    return Stream(recipe_.seed, Purpose::planting, planting).choose(recipe_.planted, pool);
  }

  void plant(std::uint32_t planting, std::uint32_t column, Shifts& shifts, double scale = 1) const {
    double shift = recipe_.effect * scale;
    for (const std::uint32_t set : planted(planting)) {
      shifts[set].emplace_back(column, shift);
      shift = -shift;
    }
  }

  /// [set][column]: what the genes of a set have in common. Empty without correlation.
  [[nodiscard]] std::vector<float> factors_of(Table table, std::size_t columns) const {
    if (recipe_.correlation == 0) return {};
    std::vector<float> factors(recipe_.sets * columns);
    parallel_for(recipe_.sets, threads_, [&](std::size_t set, unsigned) {
      Stream stream(recipe_.seed, Purpose::factors, set, table);
      for (std::size_t i = 0; i < columns; ++i)
        factors[set * columns + i] = static_cast<float>(stream.normal());
    });
    return factors;
  }

  [[nodiscard]] std::vector<double> values_of(std::uint32_t gene, Table table, std::size_t columns,
                                              const Shifts& shifts,
                                              const std::vector<float>& factors) const {
    const Numbers& sets = sets_of_gene_[gene];
    const double shared = sets.empty() ? 0 : recipe_.correlation;
    Stream stream(recipe_.seed, Purpose::values, gene, table);
    const double baseline = table == Table::expression ? 3 + 4 * stream.uniform() : 0;
    const double own = std::sqrt(1 - shared);
    std::vector<double> values(columns);
    for (double& value : values) value = baseline + own * stream.normal();
    for (const std::uint32_t set : sets) {
      for (const auto& [column, shift] : shifts[set]) values[column] += shift;
      if (factors.empty()) continue;
      const double loading = std::sqrt(shared / sets.size());
      for (std::size_t i = 0; i < columns; ++i) values[i] += loading * factors[set * columns + i];
    }
    return values;
  }

  [[nodiscard]] std::string row_of(std::uint32_t gene, Table table,
                                   const std::vector<double>& values) const {
    const int decimals = table == Table::ranks ? 9 : table == Table::lists ? 6 : 4;
    std::string text = genes_[gene];
    if (table == Table::expression) text += "\tna";
    Stream stream(recipe_.seed, Purpose::blemishes, gene, table);
    for (const double value : values) {
      text += '\t';
      const bool tied = recipe_.ties > 0 && stream.uniform() < recipe_.ties;
      if (recipe_.missing > 0 && stream.uniform() < recipe_.missing) {
        text += "NA";
      } else {
        append_fixed(tied ? std::floor(2 * value + 0.5) / 2 : value, decimals, text);
      }
    }
    text += '\n';
    return text;
  }

  /// A gene has about 7 to 3,000 reads, which vary more between donors than within one.
  [[nodiscard]] std::string counts_of(std::uint32_t gene, const std::vector<double>& values) const {
    constexpr double most_log_reads = 20;
    Stream stream(recipe_.seed, Purpose::reads, gene);
    const double usual = 2 + 6 * stream.uniform();
    std::string text = genes_[gene];
    double of_donor = 0;
    for (std::size_t sample = 0; sample < values.size(); ++sample) {
      if (sample % 2 == 0) of_donor = usual + log_sd_between_donors * stream.normal();
      const double mean = portable_exp(
          std::clamp(of_donor + log_sd_within_donor * values[sample], 0.0, most_log_reads));
      const double reads = mean + std::sqrt(mean) * stream.normal();
      text += fmt::format(",{}", std::lround(std::max(reads, 0.0)));
    }
    return text + '\n';
  }

  void write_rows(Table table, std::size_t columns, const Shifts& shifts,
                  const Append& append) const {
    constexpr std::size_t values_per_piece = 100'000;
    const std::vector<float> factors = factors_of(table, columns);
    const std::size_t rows_per_piece = values_per_piece / columns + 1;
    std::vector<std::string> pieces(4 * std::max(threads_, 1U));
    for (std::size_t first = 0; first < recipe_.genes; first += pieces.size() * rows_per_piece) {
      parallel_for(pieces.size(), threads_, [&](std::size_t piece, unsigned) {
        pieces[piece].clear();
        const std::size_t begin = first + piece * rows_per_piece;
        for (std::size_t gene = begin;
             gene < std::min<std::size_t>(begin + rows_per_piece, recipe_.genes); ++gene) {
          pieces[piece] += row_of(gene, table, values_of(gene, table, columns, shifts, factors));
        }
      });
      for (const std::string& piece : pieces) append(piece);
    }
  }

  Recipe recipe_;
  unsigned threads_;
  std::vector<std::string> genes_;
  std::vector<Numbers> members_;
  std::vector<Numbers> sets_of_gene_;
};

void require_consistent(const Recipe& recipe) {
  if (recipe.min_size == 0 || recipe.min_size > recipe.max_size ||
      recipe.min_size >= recipe.genes) {
    throw InputError(fmt::format("no set fits --min-size {} with --max-size {} and --genes {}",
                                 recipe.min_size, recipe.max_size, recipe.genes),
                     "Keep --min-size from 1 to --max-size, and below --genes.");
  }
  if (recipe.planted > recipe.sets) {
    throw InputError(
        fmt::format("--planted {} is more than --sets {}", recipe.planted, recipe.sets),
        "Plant fewer sets.");
  }
  if (recipe.samples == 1) {
    throw InputError("--samples 1 cannot make two classes",
                     "Ask for more, or for 0 to write no expression.");
  }
  const std::size_t columns = std::max({recipe.samples, recipe.lists, 2 * recipe.donors});
  limits::values.check(recipe.genes * columns, "--genes");
  if (recipe.correlation > 0) limits::values.check(recipe.sets * columns, "--sets");
}

}  // namespace

std::vector<SyntheticFile> synthetic_files(const Recipe& recipe, unsigned threads) {
  require_consistent(recipe);
  const auto experiment = std::make_shared<const Experiment>(recipe, threads);
  std::vector<SyntheticFile> files;
  const auto add = [&](const char* name, auto write) {
    files.push_back({name, std::bind_front(write, experiment)});
  };
  add("sets.gmt", &Experiment::write_sets);
  add("ranks.rnk", &Experiment::write_ranks);
  if (recipe.lists > 0) add("ranks.tsv", &Experiment::write_lists);
  if (recipe.samples > 0) {
    add("expression.gct", &Experiment::write_expression);
    add("classes.cls", &Experiment::write_classes);
  }
  if (recipe.donors > 0) {
    add("counts.csv", &Experiment::write_counts);
    add("samples.csv", &Experiment::write_samples);
  }
  add("truth.tsv", &Experiment::write_truth);
  return files;
}

}  // namespace permsea::cli
