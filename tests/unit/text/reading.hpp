// Runs one reader on a string.
#pragma once

#include "catch.hpp"
#include "io/samples.hpp"
#include "io/text/matrix.hpp"
#include "io/text/ranks.hpp"
#include "io/text/sets.hpp"
#include "scratch_files.hpp"

namespace permsea::test {

struct Reading : Scratch {
  InputOptions input;
  io::Vocabulary known;  ///< The identifiers of the other files.

  template <typename Read>
  auto read(const std::string& content, Read reader, const std::string& name = "file") {
    io::ByteStream bytes(write(name, content));
    io::TextFile file(bytes, input, notices);
    return reader(file);
  }

  Matrix matrix(const std::string& content, unsigned threads = 1) {
    return read(content, [&](io::TextFile& file) {
      Tables tables;
      io::Samples(read_matrix(file, known, threads), file).finish(tables);
      return tables.expression;
    });
  }

  RankTable ranks(const std::string& content) {
    return read(content, [&](io::TextFile& file) { return read_ranks(file, known, 1); });
  }

  Collection collection(const std::string& content, const std::string& name = "file") {
    Collection sets;
    read(
        content, [&](io::TextFile& file) { io::SetFile(file, sets).add_sets(known, sets); }, name);
    return sets;
  }

  /// "ONE=A B;TWO=C;"
  std::string sets(const std::string& content, const std::string& name = "file") {
    const Collection found = collection(content, name);
    std::string text;
    for (const ListedSet& set : found.sets) {
      text += set.name + '=';
      for (const std::uint32_t id : set.members) text += found.ids.names()[id] + ' ';
      text.back() = ';';
    }
    return text;
  }

  void know(const Names& names) {
    for (const std::string& name : names) known.add(name);
  }
};

}  // namespace permsea::test
