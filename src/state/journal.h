#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/os/database.h"
#include "model/energy.h"
#include "model/history.h"

/// The journal records each action before it starts and again when it ends, so that a later run can finish or
/// undo what a killed one left. One SQLite file serves any number of clusters.
namespace evenkeel::state {

/// The readings of one series within one period, added up.
struct Sample {
  std::string series;
  /// The period's length in seconds, and its start in Unix seconds.
  std::int64_t step = 0;
  std::int64_t time = 0;
  std::int64_t millionths = 0;
  std::int64_t count = 0;
};

/// Each call works on the file that the folder holds at that moment, so a damaged one can be moved aside or
/// restored under a running daemon. A run under way goes on in the new file. Every failure throws InputError.
class Journal {
 public:
  /// Creates the folder and the file if need be. With no folder it lives in memory.
  explicit Journal(std::string folder = "");
  /// Lets a command that only reads avoid creating the file.
  [[nodiscard]] static bool exists_in(const std::string& folder);
  /// The path of the journal in that folder, whether or not it exists.
  [[nodiscard]] static std::string path_in(const std::string& folder);

  /// The entries that follow belong to a new run, on the cluster with this identity and name. Old
  /// entries are dropped: those of more than a year ago, and all but the last 100,000.
  void begin_run(const std::string& identity, const std::string& name, std::int64_t now);
  /// Records that the step is about to start, and returns its entry.
  [[nodiscard]] Entry intend(const Step& step, std::int64_t now);
  /// Stores the entry's outcome, note, handle and end.
  void update(const Entry& entry);

  /// The latest entries of all clusters, oldest first.
  [[nodiscard]] std::vector<Entry> latest(std::int64_t count);
  /// The entries of one cluster whose outcome no run has seen.
  [[nodiscard]] std::vector<Entry> unfinished(const std::string& identity);

  /// When each workload last arrived somewhere.
  [[nodiscard]] std::map<std::string, std::int64_t> arrivals(const std::string& identity);

  /// Notes are what a run must remember and the platform cannot hold. An empty text removes one.
  void set_note(const std::string& identity, std::string_view topic, const std::string& subject,
                std::string_view text);
  /// Makes all the changes, or none.
  void set_notes(const std::string& identity, std::string_view topic,
                 const std::map<std::string, std::string>& changes);
  /// The notes on one topic, by subject.
  [[nodiscard]] std::map<std::string, std::string> notes(const std::string& identity, std::string_view topic);
  /// The same, for a caller that cannot learn the cluster's identity.
  [[nodiscard]] std::map<std::string, std::string> notes_of_all_clusters(std::string_view topic);
  void drop_notes(const std::string& identity, std::string_view topic);
  /// The topics that have notes under any of these identities.
  [[nodiscard]] std::vector<std::string> topics(const std::vector<std::string>& identities);
  /// The clusters on which something has been run.
  [[nodiscard]] std::vector<std::string> identities();

  /// Records that a node has entered a power state, for the energy accounts.
  void log_power(const PowerChange& change);
  /// The changes of all clusters, in order of time.
  [[nodiscard]] std::vector<PowerChange> power_changes();

  void log_decision(const Decision& decision);
  /// The latest decisions on all clusters, oldest first.
  [[nodiscard]] std::vector<Decision> decisions(std::int64_t count);

  /// Adds or replaces the samples, and drops those of the same step that are `kept_steps` periods older.
  void put_samples(const std::string& identity, const std::vector<Sample>& samples, std::int64_t kept_steps);
  [[nodiscard]] std::vector<Sample> samples(const std::string& identity);

 private:
  /// Opens the file again if it has been replaced.
  [[nodiscard]] io::Database& database();
  /// The id of the present run, which is entered again if the file has been replaced by one that lacks it.
  [[nodiscard]] std::int64_t present_run();
  [[nodiscard]] std::int64_t insert_run();
  [[nodiscard]] std::int64_t insert_step(const Step& step, std::int64_t begun);
  /// The id of the entry's row in a file that may have replaced its own. The row is added if need be.
  [[nodiscard]] std::int64_t row_after_reopening(const Entry& entry);
  [[nodiscard]] std::vector<Entry> entries(std::string_view condition, const io::Database::Value& value);

  std::string folder_;
  /// Empty while the file cannot be opened.
  std::optional<io::Database> database_;
  /// From then on, an id that was handed out may belong to another file.
  bool reopened_ = false;
  std::int64_t run_ = 0;
  std::int64_t run_begun_ = 0;
  std::string identity_;
  std::string cluster_;
};

}  // namespace evenkeel::state
