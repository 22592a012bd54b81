#include "io/text/tab_rows.hpp"

#include <string>
#include <vector>

namespace permsea::io {

void for_each_row(ByteStream& bytes,
                  const std::function<void(std::span<const std::string_view>)>& take) {
  std::string text;
  std::vector<std::string_view> cells;
  for (bool is_over = false; !is_over;) {
    const std::string_view piece = bytes.read();
    is_over = piece.empty();
    text += is_over ? "\n" : piece;
    std::string_view left = text;
    for (std::size_t end = 0; (end = left.find('\n')) != left.npos; left.remove_prefix(end + 1)) {
      std::string_view line = left.substr(0, end);
      if (line.ends_with('\r')) line.remove_suffix(1);
      cells.clear();
      for (std::size_t tab = 0; (tab = line.find('\t')) != line.npos; line.remove_prefix(tab + 1))
        cells.push_back(line.substr(0, tab));
      cells.push_back(line);
      if (cells.size() > 1 || !line.empty()) take(cells);
    }
    text.erase(0, text.size() - left.size());
  }
}

}  // namespace permsea::io
