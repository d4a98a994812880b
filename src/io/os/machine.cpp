#include "io/os/machine.h"

#include <malloc.h>
#include <pwd.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace evenkeel::io {
namespace {

std::string first_line(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

/// Version 1 keeps the quota in two files. In version 2 any ancestor of our group may hold one.
std::vector<std::string> quotas() {
  std::filesystem::path folder = "/sys/fs/cgroup";
  std::vector<std::string> found{
      first_line(folder / "cpu/cpu.cfs_quota_us") + " " + first_line(folder / "cpu/cpu.cfs_period_us"),
      first_line(folder / "cpu.max")};
  const std::string own = first_line("/proc/self/cgroup");
  constexpr std::string_view kUnified = "0::/";
  if (!own.starts_with(kUnified)) return found;
  for (const auto& part : std::filesystem::path(own.substr(kUnified.size()))) {
    folder /= part;
    found.push_back(first_line(folder / "cpu.max"));
  }
  return found;
}

}  // namespace

std::optional<std::size_t> cores_in_quota(std::string_view quota) {
  std::istringstream words{std::string(quota)};
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (!(words >> time >> period) || time <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>((time + period - 1) / period);
}

std::size_t available_cores() {
  cpu_set_t mask{};
  std::size_t cores = 1;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) cores = static_cast<std::size_t>(CPU_COUNT(&mask));
  for (const std::string& quota : quotas()) cores = std::min(cores, cores_in_quota(quota).value_or(cores));
  return cores;
}

std::int64_t unix_seconds() { return std::time(nullptr); }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string user_name() {
  if (std::string caller = environment_variable("SUDO_USER"); !caller.empty()) return caller;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(getuid(), &entry, texts.data(), texts.size(), &found);
  return found == nullptr ? std::to_string(getuid()) : found->pw_name;
}

void release_free_memory() { malloc_trim(0); }

void lower_thread_priority() {
  constexpr int kNicest = 19;
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kNicest);
}

std::string process_name() { return "process " + std::to_string(getpid()) + " on " + host_name(); }

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool input_is_terminal() { return isatty(STDIN_FILENO) == 1; }

bool output_takes_colour() { return isatty(STDOUT_FILENO) == 1 && environment_variable("NO_COLOR").empty(); }

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace evenkeel::io
