// Runs one reader on a string.
#pragma once

#include "catch.hpp"
#include "input/matrix.hpp"
#include "input/ranks.hpp"
#include "scratch_files.hpp"

namespace permsea::test {

struct Reading : Scratch {
  template <typename Read>
  auto read(const std::string& content, Read reader, const std::string& name = "file") {
    input::Bytes bytes(write(name, content));
    input::TextFile file(bytes, notices);
    return reader(file);
  }

  input::Matrix matrix(const std::string& content, unsigned threads = 1) {
    return read(content, [&](input::TextFile& file) { return read_matrix(file, {}, threads); });
  }

  input::RankFile ranks(const std::string& content, const InputOptions& options = {}) {
    return read(content, [&](input::TextFile& file) {
      return read_ranks(file, options, {options.id_column, {}}, 1);
    });
  }
};

}  // namespace permsea::test
