#include "power/memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/names.h"

namespace evenkeel::power {

std::int64_t take_number(std::string_view& text) {
  // Whatever follows the digits, such as a fraction, is ignored.
  const std::int64_t number =
      parse_number<std::int64_t>(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
  const std::size_t blank = text.find(' ');
  text.remove_prefix(blank == std::string_view::npos ? text.size() : blank + 1);
  return std::clamp<std::int64_t>(number, 0, kLargestAmount);
}

NodeMemory NodeMemory::parse(std::string_view text) {
  if (text.empty()) return {};
  NodeMemory memory{named<Power>(text.substr(0, text.find(' '))).value_or(Power::kUnknown)};
  take_number(text);
  for (std::int64_t* field : {&memory.since, &memory.idle_since, &memory.failures, &memory.failed_at})
    *field = take_number(text);
  for (bool* flag : {&memory.by_hand, &memory.may_go_off}) *flag = take_number(text) != 0;
  for (Amount& amount : memory.size) amount = take_number(text);
  memory.old_boot_id = text;
  return memory;
}

std::string NodeMemory::text() const {
  return fmt::format("{} {} {} {} {} {:d} {:d} {} {} {}", name_of(power), since, idle_since, failures,
                     failed_at, by_hand, may_go_off, size[0], size[1], old_boot_id);
}

Reservation Reservation::parse(std::string_view text) {
  return {take_number(text), take_number(text), {take_number(text), take_number(text)}};
}

std::string Reservation::text() const { return fmt::format("{} {} {} {}", until, nodes, size[0], size[1]); }

}  // namespace evenkeel::power
