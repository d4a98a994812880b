#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// What the process can learn about where and when it runs.
namespace evenkeel::io {

/// The cores that this process may use, within its affinity mask and its control group's quota.
[[nodiscard]] std::size_t available_cores();
/// The whole cores in a quota written as "QUOTA PERIOD", rounded up, or nothing if it is unlimited.
[[nodiscard]] std::optional<std::size_t> cores_in_quota(std::string_view quota);

[[nodiscard]] std::int64_t unix_seconds();
[[nodiscard]] std::string host_name();
/// The user who has started the process, or who has called sudo for it.
[[nodiscard]] std::string user_name();
/// Gives freed memory back to the system. Large vectors get pages of their own, and would not reuse it.
void release_free_memory();
/// Lets every other thread and process go before the calling thread, for the rest of its life.
void lower_thread_priority();
/// This host and process, to tell people who holds a lock.
[[nodiscard]] std::string process_name();
/// Returns an empty text if the variable is not set.
[[nodiscard]] std::string environment_variable(const char* name);
[[nodiscard]] bool input_is_terminal();
[[nodiscard]] bool output_takes_colour();
[[nodiscard]] bool errors_go_to_terminal();

}  // namespace evenkeel::io
