#include "io/text/xml_archive.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t piece_bytes = 1 << 18;

/// Of the tag that starts at `at`, with its namespace. An end tag's begins with a slash.
std::string_view tag_at(std::string_view xml, std::size_t at) {
  const std::size_t end = xml.find_first_of(" \t\r\n/>", at + 2);
  return end == npos ? std::string_view() : xml.substr(at + 1, end - at - 1);
}

}  // namespace

std::string_view without_namespace(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

std::vector<XmlNode> children(XmlNode parent, std::string_view name) {
  std::vector<XmlNode> found;
  for (const XmlNode node : parent.children()) {
    if (without_namespace(node.name()) == name) found.push_back(node);
  }
  return found;
}

XmlNode child(XmlNode parent, std::string_view name) {
  return parent.find_child([&](XmlNode node) { return without_namespace(node.name()) == name; });
}

XmlArchive::XmlArchive(std::string bytes, const Origin& file)
    : file_(file), bytes_(std::move(bytes)) {
  zip_source_t* const source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    throw damaged();
  }
}

InputError XmlArchive::damaged() const {
  return file_.error("this workbook or zip archive is damaged or cut short",
                     "Copy the file again, or export the sheet with File > Save As > CSV UTF-8.");
}

bool XmlArchive::read(const std::string& path, std::string& xml,
                      const std::function<bool()>& go_on) const {
  zip_stat_t status;
  if (zip_stat(archive_.get(), path.c_str(), ZIP_FL_NOCASE, &status) != 0) return false;
  limits::worksheet_bytes.check(status.size, file_.name());
  if (status.size >
      std::max(limits::packing_ratio_from_bytes, limits::packing_ratio * bytes_.size()))
    throw damaged();
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
  // Reading on to the end is what makes libzip verify the checksum.
  for (std::size_t total = 0; go_on();) {
    const std::size_t held = xml.size();
    // Pieces grow with what go_on() leaves, so that it does not search that too often.
    xml.resize(held + std::max(piece_bytes, held));
    const zip_int64_t count = entry ? zip_fread(entry.get(), &xml[held], xml.size() - held) : -1;
    if (count < 0 || (total += count) > status.size) throw damaged();
    xml.resize(held + count);
    if (count == 0) return true;
  }
  return false;
}

pugi::xml_document XmlArchive::parsed(std::string_view xml, unsigned options) const {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size(),
                            pugi::parse_default | pugi::parse_ws_pcdata_single | options))
    throw damaged();
  return document;
}

pugi::xml_document XmlArchive::part(const std::string& path) const {
  std::string xml;
  return read(path, xml, [] { return true; }) ? parsed(xml) : pugi::xml_document();
}

void XmlArchive::for_each(const std::string& path, std::string_view parent, std::string_view name,
                          const std::function<bool(XmlNode)>& visit) const {
  std::string xml;
  // Whole elements are cut out as they arrive. What is left is still a document.
  const auto take_elements = [&] {
    std::size_t first = xml.find('<');
    while (first != npos && without_namespace(tag_at(xml, first)) != name)
      first = xml.find('<', first + 1);
    if (first == npos) return true;
    const std::string end_tag = "</" + std::string(tag_at(xml, first)) + ">";
    const std::size_t last = xml.rfind(end_tag);
    if (last == npos || last < first) return true;
    const std::size_t length = last + end_tag.size() - first;
    const pugi::xml_document some =
        parsed(std::string_view(xml).substr(first, length), pugi::parse_fragment);
    xml.erase(first, length);
    return std::ranges::all_of(children(some, name), visit);
  };
  if (!read(path, xml, take_elements)) return;
  const pugi::xml_document rest = parsed(xml);
  const XmlNode root = rest.document_element();
  static_cast<void>(
      std::ranges::all_of(children(parent.empty() ? root : child(root, parent), name), visit));
}

}  // namespace permsea::io
