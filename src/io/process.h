#pragma once

#include <map>
#include <string>
#include <vector>

namespace evenkeel::io {

struct Program {
  /// The command, looked up in PATH unless it holds a slash, and its arguments. No shell is involved.
  std::vector<std::string> words;
  /// Added to our own environment.
  std::map<std::string, std::string> environment;
  bool reads_our_input = false;
};

/// What the program prints. Its errors go to ours. Throws InputError unless it exits with 0.
[[nodiscard]] std::string output_of(const Program& program);

}  // namespace evenkeel::io
