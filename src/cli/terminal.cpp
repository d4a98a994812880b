#include "cli/terminal.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "base/text.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/os/signals.h"
#include "report/document.h"

namespace evenkeel::cli {

namespace {

bool confirm(const std::string& question) {
  io::write_standard_error(question + " [y/N] ");
  std::string answer;
  for (char symbol = 0; symbol != '\n';) {
    if (io::Interruption::happened()) return false;
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 100) <= 0) continue;
    if (read(STDIN_FILENO, &symbol, 1) != 1) return false;
    answer += symbol;
  }
  const auto words = words_in(lower_case(answer), " \t\r\n");
  return words.size() == 1 && (words.front() == "y" || words.front() == "yes");
}

}  // namespace

void say(const std::string& line) { io::write_standard_error(report::printable(line) + "\n"); }

platform::Host terminal_host() { return {say, io::Interruption::happened}; }

void require_approval(const Options& options, const std::string& question) {
  if (!options.auto_approve && !io::input_is_terminal()) {
    throw PolicyError(
        "there is no terminal to ask on, so nothing was done. Give --auto-approve, or --dry-run.");
  }
  if ((!options.auto_approve && !confirm(question)) || io::Interruption::happened())
    throw PolicyError("nothing was done.");
}

void require_no_dry_run(const Options& options, std::string_view command) {
  if (!options.dry_run) return;
  throw PolicyError(
      fmt::format("{} would act, but {} asks for a dry run. Remove dry-run there, or in a proxlb.yaml set "
                  "balancing.enable.",
                  command, options.config));
}

}  // namespace evenkeel::cli
