#include "cli/terminal.h"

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

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("evenkeel: warning: " + warning);
}

service::Connection connect(const Options& options) {
  return service::connect(options.shared, options.shared.request(), terminal_host());
}

service::Approver require_approval(const Options& options, const std::string& question) {
  const bool asks = !options.shared.acting.auto_approve;
  if (asks && !io::input_is_terminal())
    throw PolicyError(
        "there is no terminal to ask on, so nothing was done. Give --auto-approve, or --dry-run.");
  if ((asks && !confirm(question)) || io::Interruption::happened()) throw PolicyError("nothing was done.");
  return asks ? service::Approver::kPrompt : service::Approver::kCommandLine;
}

}  // namespace evenkeel::cli
