// Runs one reader on a string.
#pragma once

#include "catch.hpp"
#include "io/text/matrix.hpp"
#include "io/text/ranks.hpp"
#include "scratch_files.hpp"

namespace permsea::test {

struct Reading : Scratch {
  io::InputOptions input;

  template <typename Read>
  auto read(const std::string& content, Read reader, const std::string& name = "file") {
    io::ByteStream bytes(write(name, content));
    io::TextFile file(bytes, input, notices);
    return reader(file);
  }

  Matrix matrix(const std::string& content, unsigned threads = 1) {
    return read(content, [&](io::TextFile& file) { return read_matrix(file, {}, threads); });
  }

  RankTable ranks(const std::string& content, const io::InputOptions& options = {}) {
    return read(content, [&](io::TextFile& file) {
      return read_ranks(file, options, {options.id_column, {}}, 1);
    });
  }
};

}  // namespace permsea::test
