#include "io/text/decoder.hpp"

namespace permsea::io {
namespace {

constexpr char32_t replacement = 0xFFFD;
constexpr char dos_end_of_file = 0x1A;

/// What Windows-1252 has at 0x80 to 0x9F, where Latin-1 has control codes.
constexpr std::u32string_view windows_1252 =
    U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
static_assert(windows_1252.size() == 32);

bool is_plain(char byte) {
  return static_cast<signed char>(byte) >= 0 && byte != '\r' && byte != dos_end_of_file;
}

/// The length of the run of bytes at the start that need no change.
std::size_t plain_run(std::string_view bytes) {
  constexpr std::size_t stride = 64;  // Tested without a branch, so that the loop is vectorised.
  std::size_t length = 0;
  for (; length + stride <= bytes.size(); length += stride) {
    std::uint8_t special = 0;
    for (std::size_t i = 0; i < stride; ++i) special |= is_plain(bytes[length + i]) ? 0 : 1;
    if (special != 0) break;
  }
  while (length < bytes.size() && is_plain(bytes[length])) ++length;
  return length;
}

std::size_t utf8_length(std::uint8_t lead) {
  if (lead < 0xC2 || lead > 0xF4) return 1;
  return lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

/// The character in a sequence of two to four bytes, or 0 if the sequence is not valid.
char32_t utf8_character(std::string_view bytes) {
  char32_t character = static_cast<std::uint8_t>(bytes[0]) & (0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    character = character << 6 | (byte & 0x3F);
  }
  const char32_t least = bytes.size() == 4 ? 0x10000 : bytes.size() == 3 ? 0x800 : 0x80;
  const bool surrogate = (character & ~0x7FFU) == 0xD800;
  return character < least || character > 0x10FFFF || surrogate ? 0 : character;
}

}  // namespace

void Decoder::append(std::string_view piece, std::string& text) {
  const bool last = piece.empty();
  if (encoding_ == Encoding::unknown) {
    const auto zero_at = [&](std::size_t i) {
      return piece.size() >= 4 && piece[i] == 0 && piece[1 - i] != 0 && piece[i + 2] == 0;
    };
    encoding_ = piece.starts_with("\xFF\xFE") || zero_at(1)   ? Encoding::utf16_little
                : piece.starts_with("\xFE\xFF") || zero_at(0) ? Encoding::utf16_big
                                                              : Encoding::utf8;
  }
  if (!unfinished_.empty()) piece = unfinished_.append(piece);
  const std::size_t used = encoding_ == Encoding::utf8 ? append_utf8(piece, last, text)
                                                       : append_utf16(piece, last, text);
  unfinished_ = std::string(piece.substr(used));
}

std::size_t Decoder::append_utf8(std::string_view bytes, bool last, std::string& text) {
  std::size_t at = 0;
  while (at < bytes.size()) {
    if (const std::size_t run = after_return_ ? 0 : plain_run(bytes.substr(at)); run > 0) {
      text.append(bytes.substr(at, run));
      at += run;
      continue;
    }
    const auto lead = static_cast<std::uint8_t>(bytes[at]);
    const std::size_t length = utf8_length(lead);
    const bool whole = at + length <= bytes.size();
    if (!whole && !last) break;
    const char32_t character = length > 1 && whole ? utf8_character(bytes.substr(at, length)) : 0;
    if (character != 0) {
      put(character, text);
      at += length;
    } else {
      put(lead >= 0x80 && lead < 0xA0 ? windows_1252[lead - 0x80] : lead, text);
      ++at;
    }
  }
  return at;
}

std::size_t Decoder::append_utf16(std::string_view bytes, bool last, std::string& text) {
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<std::uint8_t>(bytes[at + high]) << 8 |
           static_cast<std::uint8_t>(bytes[at + 1 - high]);
  };
  std::size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    char32_t character = unit(at);
    if ((character & 0xF800) == 0xD800) {
      const bool whole = at + 4 <= bytes.size();
      if (!whole && !last) break;
      if (whole && character < 0xDC00 && (unit(at + 2) & 0xFC00) == 0xDC00) {
        at += 2;
        character = 0x10000 + ((character & 0x3FF) << 10 | (unit(at) & 0x3FF));
      } else {
        character = replacement;
      }
    }
    put(character, text);
  }
  return at;
}

void Decoder::put(char32_t character, std::string& text) {
  const bool second_half = after_return_ && character == '\n';
  after_return_ = character == '\r';
  if (second_half || character == 0xFEFF || character == 0x200B || character == dos_end_of_file) {
    return;
  }
  if (character == '\r') character = '\n';
  if (character == 0xA0 || character == 0x202F) character = ' ';
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  const int followers = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80 >> followers | character >> 6 * followers);
  for (int i = followers - 1; i >= 0; --i) {
    text += static_cast<char>(0x80 | (character >> 6 * i & 0x3F));
  }
}

}  // namespace permsea::io
