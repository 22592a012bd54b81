// A folder of salmon's, kallisto's or RSEM's results, as counts of genes.
#pragma once

#include <functional>
#include <map>

#include "core/tables.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// The file of each sample, by its name. Empty unless `path` is a folder that has some, at most two
/// folders down.
[[nodiscard]] std::map<std::string, std::string> find_quantifications(const std::string& path);

/// Opens the file at a path, and passes it on.
using OpenText = std::function<void(const std::string&, const std::function<void(TextFile&)>&)>;

/// The counts that tximport calls lengthScaledTPM (Soneson et al. 2015). The transcripts of one
/// gene of `chip`, which may be null, make a row, and one of them names it. `known` holds the
/// identifiers of the chip, or else of the sets.
[[nodiscard]] Matrix read_quantifications(const Origin& folder, const OpenText& open,
                                          const Chip* chip, const Vocabulary& known, Match match,
                                          Notices& notices);

}  // namespace permsea::io
