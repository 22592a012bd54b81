#include "io/arrays/zarr_array.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <boost/crc.hpp>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "core/text.hpp"

namespace permsea::io {
namespace {

using Json = nlohmann::json;
using Kind = ArrayLayout::Kind;
using Sizes = std::vector<std::size_t>;

template <class Number>
Number number_at(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

template <class Number>
std::vector<double> widened(std::string_view bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(Number));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = double(number_at<Number>(&bytes[i * sizeof(Number)]));
  return numbers;
}

/// Takes the CRC-32C off the end of `bytes`, and says whether it was right.
bool take_checksum(std::string& bytes) {
  if (bytes.size() < 4) return false;
  const auto stated = number_at<std::uint32_t>(&bytes[bytes.size() - 4]);
  bytes.resize(bytes.size() - 4);
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum() == stated;
}

}  // namespace

ZarrArray::ZarrArray(const ArrayFile& store, std::string path, const Json& metadata)
    : store_(store), path_(std::move(path)) {
  layout_.shape = metadata.at("shape").get<Sizes>();
  metadata.contains("dtype") ? read_version_2(metadata) : read_version_3(metadata);
  store.require(
      layout_.chunk.size() == layout_.shape.size() && (separator_ == "." || separator_ == "/"),
      path_);
  for (const std::size_t size : layout_.chunk) {
    store.require(size > 0 && size <= most_chunk_bytes / std::max<std::size_t>(width_, 8) / items_,
                  path_);
    items_ *= size;
  }
  layout_.kind = type_ == 'b'                   ? Kind::truth
                 : type_ == 'i' || type_ == 'u' ? Kind::integer
                 : type_ == 'f'                 ? (width_ == 8 ? Kind::real64 : Kind::real32)
                 : type_ == 'S' || type_ == 'U' || type_ == 'O' ? Kind::text
                                                                : Kind::other;
  const Json& fill = metadata.at("fill_value");
  fill_ = fill.is_number() ? fill.get<double>() : fill == "NaN" ? NAN : fill == true ? 1 : 0;
}

void ZarrArray::refuse(const std::string& what) const {
  throw store_.error(path_, fmt::format("is stored with {}, which permsea does not read", what));
}

void ZarrArray::add_codec(const std::string& name, const Json& settings) {
  const std::map<std::string, Packing> packings = {{"zlib", Packing::deflate},
                                                   {"gzip", Packing::deflate},
                                                   {"zstd", Packing::zstd},
                                                   {"blosc", Packing::blosc}};
  if (const auto known = packings.find(name); known != packings.end()) {
    steps_.emplace_back(known->second);
  } else if (name == "crc32c") {
    steps_.emplace_back();
  } else if (name != "vlen-utf8" &&
             (name != "bytes" || settings.value("endian", "little") != "little")) {
    refuse("the codec " + quote(name));
  }
}

void ZarrArray::read_version_2(const Json& metadata) {
  layout_.chunk = metadata.at("chunks").get<Sizes>();
  separator_ = metadata.value("dimension_separator", ".");
  const Json& dtype = metadata.at("dtype");
  if (!dtype.is_string()) return;
  const std::string code = dtype;
  store_.require(
      code == "|O" || (code.size() > 2 && read_number(code.substr(2), width_) && width_ <= 4096),
      path_);
  if (code[0] == '>') refuse("big-endian numbers");
  if (metadata.at("order") != "C" && layout_.shape.size() > 1) refuse("Fortran's order");
  type_ = code[1];
  if (type_ == 'U') width_ *= 4;
  for (const Json& filter : metadata.at("filters")) add_codec(filter.at("id"), filter);
  if (const Json& packing = metadata.at("compressor"); !packing.is_null())
    add_codec(packing.at("id"), packing);
}

void ZarrArray::read_version_3(const Json& metadata) {
  const auto settings_of = [](const Json& part) {
    return part.value("configuration", Json::object());
  };
  layout_.chunk = settings_of(metadata.at("chunk_grid")).at("chunk_shape").get<Sizes>();
  const Json& keys = metadata.at("chunk_key_encoding");
  const bool is_old = keys.at("name") == "v2";
  separator_ = settings_of(keys).value("separator", is_old ? "." : "/");
  key_start_ = is_old ? "" : "c" + separator_;

  Json codecs = metadata.at("codecs");
  if (codecs.size() == 1 && codecs.at(0).at("name") == "sharding_indexed") {
    const Json sharding = settings_of(codecs.at(0));
    const Sizes outer = std::exchange(layout_.chunk, sharding.at("chunk_shape").get<Sizes>());
    if (sharding.value("index_location", "end") != "end" || sharding.at("index_codecs").size() != 2)
      refuse("an unusual index of its shards");
    std::array<std::size_t, 2> counts = {1, 1};
    for (std::size_t axis = 0; axis < std::min<std::size_t>(outer.size(), 2); ++axis) {
      store_.require(outer.size() == layout_.chunk.size() && layout_.chunk[axis] > 0, path_);
      counts.at(axis) = outer[axis] / layout_.chunk[axis];
      store_.require(counts.at(axis) > 0 && counts.at(axis) < 1 << 24, path_);
    }
    shard_ = counts;
    codecs = sharding.at("codecs");
  }
  for (const Json& codec : codecs) add_codec(codec.at("name"), settings_of(codec));

  const Json& dtype = metadata.at("data_type");
  const std::string name = dtype.is_string() ? dtype : dtype.at("name");
  if (name == "string") {
    type_ = 'O';
  } else if (name == "fixed_length_utf32") {
    type_ = 'U';
    width_ = settings_of(dtype).at("length_bytes");
  } else if (name == "bool") {
    type_ = 'b';
    width_ = 1;
  } else if (const auto digits = name.find_first_of("1368");
             digits != name.npos && read_number(name.substr(digits), width_)) {
    type_ = name[0];
    width_ /= 8;
  }
}

std::string ZarrArray::key_of(std::array<std::size_t, 2> chunk) const {
  const auto [down, across] = shard_.value_or(std::array<std::size_t, 2>{1, 1});
  const std::string key = key_start_ + std::to_string(chunk[0] / down);
  return layout_.shape.size() == 1 ? key : key + separator_ + std::to_string(chunk[1] / across);
}

std::optional<std::string> ZarrArray::stored_bytes(const std::filesystem::path& file,
                                                   std::array<std::size_t, 2> chunk) const {
  std::error_code error;
  const std::uint64_t size = file_size(file, error);
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  store_.require(!error, path_);
  std::ifstream stream(file, std::ios::binary);
  const auto bytes_at = [&](std::uint64_t offset, std::uint64_t count) {
    store_.require(
        offset <= size && count <= std::min<std::uint64_t>(size - offset, most_chunk_bytes), path_);
    std::string bytes(count, '\0');
    store_.require(bool(stream.seekg(std::streamoff(offset)).read(bytes.data(), std::ssize(bytes))),
                   path_);
    return bytes;
  };
  if (!shard_) return bytes_at(0, size);

  // A shard ends in the offset and the size of each of its chunks, and their checksum.
  const auto [down, across] = *shard_;
  const std::uint64_t index_bytes = 16 * down * across + 4;
  std::string index = bytes_at(size - index_bytes, index_bytes);
  store_.require(take_checksum(index), path_);
  const char* const entry = &index[16 * (chunk[0] % down * across + chunk[1] % across)];
  const auto offset = number_at<std::uint64_t>(entry);
  if (offset == UINT64_MAX) return std::nullopt;
  return bytes_at(offset, number_at<std::uint64_t>(entry + 8));
}

std::vector<std::string> ZarrArray::texts_in(std::string_view bytes) const {
  const auto take = [&](std::size_t count) {
    store_.require(count <= bytes.size(), path_);
    bytes.remove_prefix(count);
    return std::string_view(bytes.data() - count, count);
  };
  const auto take_count = [&] { return number_at<std::uint32_t>(take(4).data()); };
  store_.require(type_ == 'O' ? take_count() == items_ : bytes.size() == items_ * width_, path_);
  std::vector<std::string> texts;
  while (texts.size() < items_) {
    std::string& text =
        texts.emplace_back(type_ == 'U' ? "" : take(type_ == 'O' ? take_count() : width_));
    for (std::size_t i = 0; type_ == 'U' && i < width_ / 4; ++i) {
      std::array<utf8proc_uint8_t, 4> letter = {};
      text.append(
          letter.begin(),
          letter.begin() + utf8proc_encode_char(utf8proc_int32_t(take_count()), letter.data()));
    }
    text.resize(std::strlen(text.c_str()));
  }
  return texts;
}

std::vector<double> ZarrArray::numbers_in(std::string_view bytes) const {
  const std::map<std::string, std::vector<double> (*)(std::string_view)> readers = {
      {"b1", widened<std::uint8_t>},  {"i1", widened<std::int8_t>},
      {"i2", widened<std::int16_t>},  {"i4", widened<std::int32_t>},
      {"i8", widened<std::int64_t>},  {"u1", widened<std::uint8_t>},
      {"u2", widened<std::uint16_t>}, {"u4", widened<std::uint32_t>},
      {"u8", widened<std::uint64_t>}, {"f4", widened<float>},
      {"f8", widened<double>}};
  const auto reader = readers.find(type_ + std::to_string(width_));
  if (reader == readers.end()) refuse("an unusual type of number");
  store_.require(bytes.size() == items_ * width_, path_);
  return reader->second(bytes);
}

ZarrChunk ZarrArray::read(const std::filesystem::path& file,
                          std::array<std::size_t, 2> chunk) const {
  const bool is_text = layout_.kind == Kind::text;
  std::optional<std::string> found = stored_bytes(file, chunk);
  if (!found)
    return {std::vector(is_text ? 0 : items_, fill_),
            std::vector<std::string>(is_text ? items_ : 0)};
  std::string bytes = std::move(*found);
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (const std::optional<Packing> packing = *step) {
      found = unpacked(*packing, bytes, items_ * (type_ == 'O' ? 8 : width_));
      store_.require(found.has_value(), path_);
      bytes = std::move(found).value_or("");
    } else {
      store_.require(take_checksum(bytes), path_);
    }
  }
  return is_text ? ZarrChunk{{}, texts_in(bytes)} : ZarrChunk{numbers_in(bytes), {}};
}

}  // namespace permsea::io
