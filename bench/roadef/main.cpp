#include <fmt/core.h>
#include <sys/time.h>

#include <csignal>
#include <ctime>
#include <fstream>
#include <map>
#include <stdexcept>

#include "base/text.h"
#include "roadef/instance.h"
#include "search/improvement.h"

namespace {

using namespace evenkeel;

constexpr const char* kUsage = "usage: evenkeel-roadef -t SECONDS -p MODEL -i ORIGINAL -o RESULT [-s SEED]";

// A signal handler can reach nothing but a global.
search::Signals signals;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

double read_number(const std::string& text) {
  constexpr double kLargest = 1e6;
  const double value = parse_number<double>(text).value_or(0);
  const bool in_range = value > 0 && value <= kLargest;
  if (!in_range) {
    throw std::runtime_error(
        fmt::format("\"{}\" is not a positive number up to a million\n{}", text, kUsage));
  }
  return value;
}

/// Counts this process's CPU time, and leaves a little for writing the result.
void stop_after(double seconds) {
  const auto microseconds = static_cast<std::int64_t>(1e6 * std::max(seconds - 0.06, seconds / 2)) + 1;
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  if (std::signal(SIGPROF, [](int /*signal*/) { signals.stop = true; }) == SIG_ERR ||
      setitimer(ITIMER_PROF, &timer, nullptr) != 0) {
    throw std::runtime_error("cannot set a timer");
  }
}

void solve(std::map<std::string, std::string> flags) {
  flags.try_emplace("-s", "1");
  for (const char* flag : {"-t", "-p", "-i", "-o", "-s"}) {
    if (flags.size() != 5 || !flags.contains(flag)) throw std::runtime_error(kUsage);
  }
  const double seconds = read_number(flags["-t"]);
  stop_after(seconds);
  const roadef::Instance instance = roadef::read_instance(flags["-p"], flags["-i"]);
  const search::Problem problem = roadef::problem_of(instance);
  search::Search search({problem, roadef::terms_of(instance)}, std::nullopt,
                        static_cast<std::uint64_t>(read_number(flags["-s"])), signals);
  search.placement.loads().set_targets(roadef::targets_of(instance));

  const auto now = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  const auto work_in = [](double time) { return static_cast<search::Work>(time * 1000 * search::kMillion); };
  const double start = now();
  search::improve(search, {.bins = {0, static_cast<search::Bin>(problem.bins)},
                           .work = work_in(seconds - start),
                           .used = [&] { return work_in(now() - start); }});

  std::ofstream result(flags["-o"]);
  for (const search::Bin bin : search.placement.bins()) result << bin << ' ';
  if (!(result << '\n').flush())
    throw std::runtime_error(flags["-o"] + ": cannot write it. Check the folder.");
  fmt::print("{}\n", search.placement.cost().load);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::map<std::string, std::string> flags;
    for (int at = 1; at < argc; at += 2) flags[argv[at]] = at + 1 < argc ? argv[at + 1] : "";
    solve(std::move(flags));
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "evenkeel-roadef: %s\n", error.what()));
    return 1;
  }
}
