#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/os/database.h"
#include "model/energy.h"
#include "model/history.h"

namespace evenkeel::state {

/// What was meant and what came of it, on disk before anything is done. One file serves any number
/// of clusters. Every failure throws InputError.
class Journal {
 public:
  /// Creates the folder and the file if need be. With no folder it lives in memory.
  explicit Journal(const std::string& folder = "");
  [[nodiscard]] static bool exists_in(const std::string& folder);

  /// The entries that follow belong to a new run, on the cluster with this identity and name. Old
  /// entries are dropped: those of more than a year ago, and all but the last 100,000.
  void begin_run(const std::string& identity, const std::string& name, std::int64_t now);
  [[nodiscard]] Entry intend(const Step& step, std::int64_t now);
  /// Stores the entry's outcome, note, handle and end.
  void update(const Entry& entry);

  /// The latest entries of all clusters, oldest first.
  [[nodiscard]] std::vector<Entry> latest(std::int64_t count);
  /// Those of one cluster whose outcome no run has seen.
  [[nodiscard]] std::vector<Entry> unfinished(const std::string& identity);

  /// When each workload last arrived somewhere.
  [[nodiscard]] std::map<std::string, std::int64_t> arrivals(const std::string& identity);

  /// Notes are what a run must remember and the platform cannot hold. An empty text removes one.
  void set_note(const std::string& identity, std::string_view topic, const std::string& subject,
                std::string_view text);
  void set_notes(const std::string& identity, std::string_view topic,
                 const std::map<std::string, std::string>& changes);
  /// By subject.
  [[nodiscard]] std::map<std::string, std::string> notes(const std::string& identity, std::string_view topic);
  void drop_notes(const std::string& identity, std::string_view topic);

  void log_power(const PowerChange& change);
  /// Of all clusters, in order of time.
  [[nodiscard]] std::vector<PowerChange> power_changes();

 private:
  [[nodiscard]] std::vector<Entry> entries(std::string_view condition, const io::Database::Value& value);

  io::Database database_;
  std::int64_t run_ = 0;
  std::string cluster_;
};

}  // namespace evenkeel::state
