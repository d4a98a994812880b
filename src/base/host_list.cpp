#include "base/host_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/error.h"
#include "base/text.h"

namespace evenkeel {
namespace {

/// Well above the largest cluster that Slurm supports.
constexpr std::size_t kMostHosts = 1 << 18;
constexpr std::size_t kLongestName = 255;

[[noreturn]] void refuse(std::string_view list) {
  throw InputError(fmt::format("\"{}\" is not a list of hosts, or too long a one", list.substr(0, 80)));
}

std::vector<std::string> numbers_in(std::string_view ranges, std::string_view list) {
  std::vector<std::string> numbers;
  for (const std::string& range : words_in(ranges, ",")) {
    const auto read = [&](std::string_view digits) {
      const auto number = parse_number<std::uint32_t>(digits);
      if (!number) refuse(list);
      return std::size_t{*number};
    };
    const std::string first = range.substr(0, range.find('-'));
    const std::size_t last = read(std::string_view(range).substr(range.find('-') + 1));
    if (last < read(first) || numbers.size() + last - read(first) > kMostHosts || first.size() > 10)
      refuse(list);
    for (std::size_t number = read(first); number <= last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, first.size()));
  }
  if (numbers.empty()) refuse(list);
  return numbers;
}

}  // namespace

std::vector<std::string> expand_hosts(std::string_view list) {
  std::vector<std::string> hosts;
  std::vector<std::string> begun{""};
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || list[at] == ',') {
      if (!begun.front().empty()) hosts.insert(hosts.end(), begun.begin(), begun.end());
      begun = {""};
      continue;
    }
    const bool ranged = list[at] == '[';
    const std::size_t end =
        ranged ? list.find(']', at) : std::min(list.size(), list.find_first_of("[,", at)) - 1;
    if (end == std::string_view::npos) refuse(list);
    const auto parts = ranged ? numbers_in(list.substr(at + 1, end - at - 1), list)
                              : std::vector{std::string(list.substr(at, end - at + 1))};
    if (hosts.size() + begun.size() * parts.size() > kMostHosts ||
        begun.front().size() + parts.front().size() > kLongestName)
      refuse(list);
    std::vector<std::string> longer;
    for (const std::string& start : begun) {
      for (const std::string& part : parts) longer.push_back(start + part);
    }
    begun = std::move(longer);
    at = end;
  }
  return hosts;
}

}  // namespace evenkeel
