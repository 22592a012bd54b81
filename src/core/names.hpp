// Names of genes, sets and columns. All case rules are ASCII, so the locale plays no part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace permsea {

/// Numbers distinct names from 0, in the order in which they are met.
class NameIndex {
 public:
  /// The number of `name`, which is size() beforehand if the name is new.
  std::uint32_t add(std::string_view name);
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;  ///< Never 0 for a name.
    std::uint32_t number = 0;
  };

  /// Where `name` is, or else the free slot for it.
  [[nodiscard]] std::size_t slot_of(std::string_view name, std::uint32_t hash) const;

  std::vector<std::string> names_;
  /// Open addressing, at most half full, as looking up set members is much of start-up.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

/// Only an empty name, or exactly NA, is missing.
[[nodiscard]] inline bool is_missing_name(std::string_view name) {
  return name.empty() || name == "NA";
}

/// True for one or more digits and nothing else.
[[nodiscard]] bool is_digits(std::string_view text);

/// True if `heading`, in lower case and without spaces or punctuation, is one of `plain`.
[[nodiscard]] bool heading_is(std::string_view heading,
                              std::initializer_list<std::string_view> plain);

/// True for the usual headings of a column of genes: "gene", "Gene Symbol", "ensembl_gene_id".
[[nodiscard]] bool is_gene_heading(std::string_view heading);

}  // namespace permsea
