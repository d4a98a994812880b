#include "platforms/proxmox/act/tasks.h"

#include <algorithm>

#include "base/text.h"
#include "platforms/proxmox/records.h"

namespace evenkeel::proxmox {
namespace {

std::string task_path(const std::string& upid) {
  const std::vector<std::string> parts = words_in(upid, ":");
  return node_path(parts.size() > 1 ? parts[1] : "") + "/tasks/" + io::url_encoded(upid);
}

}  // namespace

std::optional<Task> read_task(Api& api, const std::string& upid) {
  std::optional<Task> task;
  api.try_get(task_path(upid) + "/status", {}, [&](io::Json status) {
    task = Task{upid, status.required("status").text() == "running", status["exitstatus"].string()};
  });
  return task;
}

std::optional<std::vector<Task>> migrations_of(Api& api, const std::string& node, const std::string& guest,
                                               std::int64_t since) {
  std::vector<std::pair<std::int64_t, Task>> found;
  const Parameters which{
      {"vmid", std::to_string(number_in(guest))}, {"since", std::to_string(since)}, {"source", "all"}};
  const std::string refusal = api.try_get(node_path(node) + "/tasks", which, [&](io::Json rows) {
    found.clear();
    for (const io::Json row : rows.elements()) {
      if (!row["type"].text().ends_with("migrate")) continue;
      found.emplace_back(row["starttime"].integer(),
                         Task{row["upid"].string(), !row["endtime"].present(), row["status"].string()});
    }
  });
  if (!refusal.empty()) return std::nullopt;
  std::ranges::stable_sort(found, std::greater{}, &decltype(found)::value_type::first);
  std::vector<Task> tasks;
  for (auto& entry : found) tasks.push_back(std::move(entry.second));
  return tasks;
}

const std::string& TaskLog::latest(Api& api, const std::string& upid) {
  constexpr std::string_view kStamp = "2026-01-01 00:00:00 ";
  if (upid != upid_) *this = TaskLog();
  upid_ = upid;
  api.try_get(task_path(upid) + "/log", {{"start", std::to_string(lines_)}, {"limit", "500"}},
              [&](io::Json rows) {
                for (const io::Json row : rows.elements()) {
                  std::string_view line = row["t"].text();
                  if (line == "no content" || line.starts_with("unable to open file")) continue;
                  lines_ = std::max(lines_, row["n"].integer());
                  if (line.size() > kStamp.size() && line[4] == '-' && line[13] == ':')
                    line.remove_prefix(kStamp.size());
                  if (error_.empty() && line.starts_with("ERROR")) error_ = line;
                  if (!line.empty()) latest_ = line;
                }
              });
  return latest_;
}

}  // namespace evenkeel::proxmox
