// A zip archive of XML files, as a workbook is. Names of elements are taken without their
// namespace.
#pragma once

#include <zip.h>

#include <functional>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/origin.hpp"

namespace permsea::io {

using XmlNode = pugi::xml_node;

[[nodiscard]] std::string_view without_namespace(std::string_view name);
[[nodiscard]] std::vector<XmlNode> children(XmlNode parent, std::string_view name);
[[nodiscard]] XmlNode child(XmlNode parent, std::string_view name);

/// Every member throws damaged(), or another InputError past a limit.
class XmlArchive {
 public:
  XmlArchive(std::string bytes, const Origin& file);

  /// An empty document if the archive has no such part.
  [[nodiscard]] pugi::xml_document part(const std::string& path) const;

  /// Calls visit() for the elements `name` of the part's root, or of its child `parent` if that is
  /// not empty, until it returns false. Only a few are in memory at once.
  void for_each(const std::string& path, std::string_view parent, std::string_view name,
                const std::function<bool(XmlNode)>& visit) const;

  [[nodiscard]] InputError damaged() const;

 private:
  /// Appends the part to `xml` piece by piece, and calls go_on() after each. Returns whether it
  /// was there and was read to its end.
  bool read(const std::string& path, std::string& xml, const std::function<bool()>& go_on) const;
  [[nodiscard]] pugi::xml_document parsed(std::string_view xml, unsigned options = 0) const;

  const Origin& file_;
  std::string bytes_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_ = {nullptr, zip_discard};
};

}  // namespace permsea::io
