#pragma once

#include <csignal>
#include <initializer_list>
#include <utility>
#include <vector>

/// Turns signals into something that a run can poll, so that it can stop at a safe point and clean up.
namespace evenkeel::io {

/// While it lives, the first of each of these signals is only noted. A second one ends the program.
class Interruption {
 public:
  explicit Interruption(std::initializer_list<int> signals = {SIGINT, SIGTERM, SIGHUP});
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// Whether one of the signals has been noted.
  [[nodiscard]] static bool happened();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_;
};

/// Makes writing to a closed pipe, or past a limit on file size, an error rather than the end of the program.
void survive_failed_writes();

}  // namespace evenkeel::io
