#include "io/text/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"
#include "io/text/workbook.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{4} << 20;
constexpr std::size_t lines_to_tell_format = 8;
constexpr std::size_t longest_broken_cell = 4096;

/// The end of the line that starts `text`: its first line break that is not in a quoted cell.
std::size_t line_end(std::string_view text) {
  const auto parts_cells = [](char c) { return c == '\t' || c == ',' || c == ';' || c == '\n'; };
  const auto next_break = [&](std::size_t from) {
    return std::min(text.find('\n', from), text.size());
  };
  std::size_t end = next_break(0);
  for (std::size_t at = 0; (at = text.substr(0, end).find('"', at)) != npos; ++at) {
    if (at > 0 && !parts_cells(text[at - 1])) continue;
    const std::size_t close = closing_quote(text.substr(0, end + longest_broken_cell), at);
    if (close == npos) break;
    if (close < end) {
      at = close;
    } else if (close + 1 == text.size() || parts_cells(text[close + 1])) {
      at = close;
      end = next_break(close);
    }
  }
  return end;
}

}  // namespace

TextFile::TextFile(ByteStream& bytes, const InputOptions& options, Notices& notices,
                   std::string_view role)
    : Origin(bytes.name(), options, notices),
      bytes_(bytes),
      decoder_(bytes.is_zip() || bytes.is_frame ? "UTF-8" : options.encoding, bytes.name()) {
  if (bytes.holds_arrays()) {
    throw error("this is an HDF5 file or Zarr, where text was expected",
                "An AnnData file can only be the `expression`. Export this table as CSV.");
  }
  if (bytes.is_zip()) {
    const Worksheet worksheet = read_worksheet(bytes, *this, role);
    sheet_ = worksheet.name;
    decoder_.append(worksheet.text, text_);
    ended_ = true;
  }
  if (peek().empty()) throw error("the file is empty", "Check the step that wrote it.");
}

std::span<const Line> TextFile::peek() {
  if (next_ == lines_.size()) refill();
  return std::span(lines_).subspan(next_);
}

void TextFile::refill() {
  const std::size_t wanted = lines_gone_ + cut_lines_ == 0 ? lines_to_tell_format : 1;
  lines_.clear();
  next_ = 0;
  do {
    if (lines_.empty()) {
      text_.erase(0, cut_bytes_);
      lines_gone_ += cut_lines_;
    }
    const std::size_t target = text_.size() + block_bytes;
    if (known_size() == 0 || known_size() > block_bytes) text_.reserve(target + block_bytes / 4);
    while (!ended_ && text_.size() < target) {
      const std::string_view piece = bytes_.read();
      decoder_.append(piece, text_);
      ended_ = piece.empty();
    }
    cut_lines();
    if (!decoder_.chosen().empty() && !std::exchange(noted_encoding_, true)) {
      note("encoding", fmt::format("it is not UTF-8, and is read as {}; `encoding` names another",
                                   decoder_.chosen()));
    }
  } while (!ended_ &&
           (lines_.empty() || (lines_.size() < wanted && text_.size() < limits::line_bytes.most)));
}

void TextFile::cut_lines() {
  const std::string_view text = text_;
  if (const std::size_t zero = text.find('\0'); zero != npos) {
    throw error(lines_gone_ + 1 + std::count(text.begin(), text.begin() + zero, '\n'),
                "this is not text: it holds a zero byte",
                "Export the table as CSV. If it is UTF-16 with no byte-order mark, pass "
                "`encoding=UTF-16LE`.");
  }
  lines_.clear();
  cut_bytes_ = cut_lines_ = 0;
  while (cut_bytes_ < text.size()) {
    const std::string_view rest = text.substr(cut_bytes_);
    const Line line = {rest.substr(0, line_end(rest)), lines_gone_ + cut_lines_ + 1};
    if (line.text.size() > limits::line_bytes.most) limits::line_bytes.refuse(where(line.number));
    if (!ended_ && line.text.size() + longest_broken_cell >= rest.size()) break;
    if (line.text.find('\n') != npos) {
      cut_lines_ += std::ranges::count(line.text, '\n');
      if (!noted_breaks_) {
        note("multiline-cell",
             fmt::format("lines {} to {} are one row, as a quoted cell runs over them", line.number,
                         lines_gone_ + cut_lines_ + 1));
      }
      noted_breaks_ = true;
    }
    if (line.text.find_first_not_of(" \t\f") != npos) lines_.push_back(line);
    cut_bytes_ += std::min(line.text.size() + 1, rest.size());
    ++cut_lines_;
  }
}

}  // namespace permsea::io
