#include "io/text/decoder.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "permsea/error.hpp"

namespace permsea::io {
namespace {

constexpr char dos_end_of_file = 0x1A;
constexpr std::string_view windows_1252 = "Windows-1252";
constexpr const char* encoding_remedy =
    "Save all of it in one encoding, or name its encoding with `encoding`.";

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

bool is_ascii(std::string_view bytes) {
  std::uint8_t bits = 0;
  for (const char byte : bytes) bits |= static_cast<std::uint8_t>(byte);
  return bits < 0x80;
}

/// Moves as much of `bytes` as it can to `utf8`. Returns 0 if that was all; EINVAL if the rest is
/// part of a character; or EILSEQ if the next byte is not valid.
int convert(iconv_t converter, std::string_view& bytes, std::string& utf8) {
  std::array<char, 4096> converted;
  int outcome = E2BIG;
  while (outcome == E2BIG) {
    char* in = const_cast<char*>(bytes.data());
    char* out = converted.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = converted.size();
    outcome = iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX ? errno : 0;
    bytes = {in, in_left};
    utf8.append(converted.data(), out);
  }
  return outcome;
}

}  // namespace

Decoder::Decoder(std::string encoding, std::string origin)
    : encoding_(std::move(encoding)), origin_(std::move(origin)) {}

Decoder::Converter Decoder::open(const std::string& encoding) const {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(
        fmt::format("{}: this system does not know the encoding {}", origin_, encoding),
        "Give `encoding` a name that iconv --list shows, or save the file as UTF-8.");
  }
  return {converter, iconv_close};
}

void Decoder::append(std::string_view piece, std::string& text) {
  if (!source_) {
    if (encoding_.empty() && (piece.starts_with("\xFF\xFE") || piece.starts_with("\xFE\xFF"))) {
      encoding_ = chosen_ = "UTF-16";
    }
    source_ = open(encoding_.empty() ? "UTF-8" : encoding_);
  }
  // ASCII is UTF-8 already, and passing it through iconv would double the time of loading.
  const bool is_ready =
      (encoding_.empty() || encoding_ == "UTF-8") && unfinished_.empty() && is_ascii(piece);
  is_ready ? append_plain(piece, text) : append_plain(to_utf8(piece), text);
}

std::string Decoder::to_utf8(std::string_view piece) {
  const std::string joined = std::exchange(unfinished_, {}).append(piece);
  std::string utf8;
  std::string_view rest = joined;
  int outcome = convert(source_.get(), rest, utf8);
  const auto has_failed = [&] { return outcome == EILSEQ || (outcome == EINVAL && piece.empty()); };
  if (encoding_.empty() && !is_ascii(utf8)) encoding_ = "UTF-8";
  if (encoding_.empty() && has_failed()) {
    encoding_ = chosen_ = windows_1252;
    source_ = open(encoding_);
    outcome = convert(source_.get(), rest, utf8);
  }
  if (has_failed()) {
    throw InputError(fmt::format("{}: it has bytes that are not {}", origin_, encoding_),
                     encoding_remedy);
  }
  // Nearly any bytes pass for Windows-1252, so those of UTF-8 would be garbled unnoticed.
  if (chosen_ == windows_1252 && has_utf8(joined))
    throw InputError(origin_ + ": it has text in UTF-8, and bytes that are not", encoding_remedy);
  unfinished_ = rest;
  return utf8;
}

bool Decoder::has_utf8(std::string_view bytes) const {
  const Converter strict = open("UTF-8");
  std::string valid;
  while (convert(strict.get(), bytes, valid) == EILSEQ) bytes.remove_prefix(1);
  return !is_ascii(valid);
}

void Decoder::append_plain(std::string_view utf8, std::string& text) {
  using Respelling = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Respelling, 6> respellings = {{
      {"\r", "\n"},
      {"\x1A", ""},
      {"\uFEFF", ""},
      {"\u200B", ""},
      {"\u00A0", " "},
      {"\u202F", " "},
  }};
  while (!utf8.empty()) {
    if (std::exchange(after_return_, false) && utf8.front() == '\n') utf8.remove_prefix(1);
    const std::size_t run = plain_run(utf8);
    text.append(utf8.substr(0, run));
    utf8.remove_prefix(run);
    if (utf8.empty()) break;
    const auto* const found = std::ranges::find_if(
        respellings, [&](const Respelling& each) { return utf8.starts_with(each.first); });
    const auto [from, to] =
        found != respellings.end() ? *found : Respelling(utf8.substr(0, 1), utf8.substr(0, 1));
    text.append(to);
    after_return_ = from == "\r";
    utf8.remove_prefix(from.size());
  }
}

}  // namespace permsea::io
