#include "state/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

#include "base/error.h"
#include "io/os/files.h"
#include "model/names.h"

namespace evenkeel::state {
namespace {

constexpr std::int64_t kKeptSeconds = std::int64_t{366} * 24 * 3600;

constexpr std::int64_t kFewestKeptRuns = 1000;
constexpr std::int64_t kMostKeptRows = 100'000;

/// The schema's version is the number of these that a file has been through. Only ever append.
constexpr std::array kMigrations{R"(
  CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, identity TEXT NOT NULL, cluster TEXT NOT NULL, begun INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, wave INTEGER NOT NULL, kind TEXT NOT NULL,
    workload TEXT NOT NULL, source TEXT NOT NULL, node TEXT NOT NULL, reason TEXT NOT NULL,
    outcome TEXT NOT NULL, note TEXT NOT NULL DEFAULT '', handle TEXT NOT NULL DEFAULT '',
    begun INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0, spare INTEGER NOT NULL, count INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS runs_by_time ON runs (begun);
  CREATE INDEX IF NOT EXISTS steps_by_run ON steps (run);
  CREATE TABLE IF NOT EXISTS power (
    id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, pool TEXT NOT NULL, node TEXT NOT NULL, time INTEGER NOT NULL,
    state TEXT NOT NULL, milliwatts INTEGER NOT NULL, measured INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS notes (
    identity TEXT NOT NULL, topic TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (identity, topic, subject)))",
                                 R"(
  CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY, cluster TEXT NOT NULL, plan TEXT NOT NULL, verdict TEXT NOT NULL, who TEXT NOT NULL,
    time INTEGER NOT NULL, note TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS samples (
    identity TEXT NOT NULL, step INTEGER NOT NULL, time INTEGER NOT NULL, series TEXT NOT NULL,
    millionths INTEGER NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (identity, step, time, series)) WITHOUT ROWID)"};

std::string file_in(const std::string& folder) { return folder + "/journal.sqlite"; }

std::string prepared_file(const std::string& folder) {
  if (folder.empty()) return ":memory:";
  io::make_private_folder(folder);
  return file_in(folder);
}

template <typename Enum>
Enum read_word(const std::string& word) {
  if (const auto known = named<Enum>(word)) return *known;
  throw InputError(fmt::format("the journal holds the word \"{}\", which needs a newer evenkeel.", word));
}

Entry entry_of(const io::Database::Row& row) {
  return {.id = row.integer(0),
          .run = row.integer(1),
          .cluster = row.text(2),
          .step = {static_cast<std::int32_t>(row.integer(3)), read_word<ActionKind>(row.text(4)), row.text(5),
                   row.text(6), row.text(7), row.text(8), row.integer(14) != 0, row.integer(15)},
          .outcome = read_word<Outcome>(row.text(9)),
          .note = row.text(10),
          .handle = row.text(11),
          .begun = row.integer(12),
          .ended = row.integer(13)};
}

io::Database open_journal(const std::string& folder) {
  io::Database database(prepared_file(folder));
  auto version = static_cast<std::size_t>(database.number("PRAGMA user_version"));
  if (version > kMigrations.size()) {
    throw InputError(
        fmt::format("{}: this journal has version {}, which needs a newer evenkeel. Upgrade, or give another "
                    "--state-dir.",
                    file_in(folder), version));
  }
  for (; version < kMigrations.size(); ++version) {
    database.run_atomically(
        fmt::format("{}; PRAGMA user_version = {}", kMigrations.at(version), version + 1));
  }
  return database;
}

}  // namespace

Journal::Journal(std::string folder) : folder_(std::move(folder)), database_(open_journal(folder_)) {}

io::Database& Journal::database() {
  if (database_ && !database_->is_stale()) return *database_;
  reopened_ = true;
  // The old file is closed first, so that nothing more reaches it even if the new one does not open.
  database_.reset();
  return database_.emplace(open_journal(folder_));
}

std::string Journal::path_in(const std::string& folder) { return file_in(folder); }

bool Journal::exists_in(const std::string& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(file_in(folder), unreadable);
}

void Journal::begin_run(const std::string& identity, const std::string& name, std::int64_t now) {
  identity_ = identity;
  cluster_ = name;
  run_begun_ = now;
  database().atomically([&] {
    run_ = insert_run();
    // Both must hold, so that a clock that jumps ahead cannot empty the journal.
    const std::int64_t old = database().number("SELECT max(id) FROM runs WHERE begun < ? AND id < ?",
                                               {now - kKeptSeconds, run_ - kFewestKeptRuns});
    const std::int64_t crowded = database().number(
        "SELECT run FROM steps WHERE id = (SELECT max(id) FROM steps) - ?", {kMostKeptRows});
    database().run("DELETE FROM steps WHERE run <= ?", {std::max(old, crowded - 1)});
    database().run("DELETE FROM runs WHERE id <= ?", {std::max(old, crowded - 1)});
    database().run("DELETE FROM power WHERE id <= (SELECT max(id) FROM power) - ?", {kMostKeptRows});
  });
}

std::int64_t Journal::insert_run() {
  return database().number("INSERT INTO runs (identity, cluster, begun) VALUES (?, ?, ?) RETURNING id",
                           {identity_, cluster_, run_begun_});
}

std::int64_t Journal::present_run() {
  if (reopened_ && database().number("SELECT id FROM runs WHERE id = ? AND identity = ? AND begun = ?",
                                     {run_, identity_, run_begun_}) == 0) {
    run_ = insert_run();
  }
  return run_;
}

std::int64_t Journal::insert_step(const Step& step, std::int64_t begun) {
  return database().number(
      "INSERT INTO steps (run, wave, kind, workload, source, node, reason, outcome, begun, spare, count) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {present_run(), std::int64_t{step.wave}, name_of(step.kind), step.workload, step.from, step.node,
       step.reason, name_of(Outcome::kUnderWay), begun, std::int64_t{step.spare ? 1 : 0}, step.count});
}

Entry Journal::intend(const Step& step, std::int64_t now) {
  std::int64_t id = 0;
  database().atomically([&] { id = insert_step(step, now); });
  return {.id = id, .run = run_, .cluster = cluster_, .step = step, .begun = now};
}

// The entry's own id may be that of another action here, so the action is known by what it is.
std::int64_t Journal::row_after_reopening(const Entry& entry) {
  const Step& step = entry.step;
  const std::int64_t id = database().number(
      "SELECT max(steps.id) FROM steps JOIN runs ON run = runs.id WHERE identity = ? AND steps.begun = ? "
      "AND wave = ? AND kind = ? AND workload = ? AND node = ?",
      {identity_, entry.begun, std::int64_t{step.wave}, name_of(step.kind), step.workload, step.node});
  if (id != 0) return id;
  // An entry that was adopted from an earlier process may come before any run of this one.
  if (run_ == 0) {
    cluster_ = entry.cluster;
    run_begun_ = entry.begun;
  }
  return insert_step(step, entry.begun);
}

void Journal::update(const Entry& entry) {
  database().atomically([&] {
    const std::int64_t id = reopened_ ? row_after_reopening(entry) : entry.id;
    database().run("UPDATE steps SET outcome = ?, note = ?, handle = ?, ended = ? WHERE id = ?",
                   {name_of(entry.outcome), entry.note, entry.handle, entry.ended, id});
  });
}

std::vector<Entry> Journal::latest(std::int64_t count) {
  return entries("steps.id IN (SELECT id FROM steps ORDER BY id DESC LIMIT ?)", count);
}

std::vector<Entry> Journal::unfinished(const std::string& identity) {
  if (run_ == 0) identity_ = identity;
  return entries(fmt::format("identity = ? AND outcome = '{}'", name_of(Outcome::kUnderWay)), identity);
}

std::map<std::string, std::int64_t> Journal::arrivals(const std::string& identity) {
  std::map<std::string, std::int64_t> times;
  database().run(
      "SELECT workload, max(ended) FROM steps JOIN runs ON run = runs.id "
      "WHERE identity = ? AND kind = ? AND outcome IN (?, ?) GROUP BY workload",
      {identity, name_of(ActionKind::kMove), name_of(Outcome::kDone), name_of(Outcome::kMissed)},
      [&](const io::Database::Row& row) { times[row.text(0)] = row.integer(1); });
  return times;
}

void Journal::set_note(const std::string& identity, std::string_view topic, const std::string& subject,
                       std::string_view text) {
  if (text.empty()) {
    database().run("DELETE FROM notes WHERE identity = ? AND topic = ? AND subject = ?",
                   {identity, topic, subject});
  } else {
    database().run("INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?)", {identity, topic, subject, text});
  }
}

std::map<std::string, std::string> Journal::notes(const std::string& identity, std::string_view topic) {
  std::map<std::string, std::string> found;
  database().run("SELECT subject, text FROM notes WHERE identity = ? AND topic = ?", {identity, topic},
                 [&](const io::Database::Row& row) { found[row.text(0)] = row.text(1); });
  return found;
}

std::map<std::string, std::string> Journal::notes_of_all_clusters(std::string_view topic) {
  std::map<std::string, std::string> found;
  database().run("SELECT subject, text FROM notes WHERE topic = ?", {topic},
                 [&](const io::Database::Row& row) { found[row.text(0)] = row.text(1); });
  return found;
}

void Journal::set_notes(const std::string& identity, std::string_view topic,
                        const std::map<std::string, std::string>& changes) {
  database().atomically([&] {
    for (const auto& [subject, text] : changes) set_note(identity, topic, subject, text);
  });
}

void Journal::log_power(const PowerChange& change) {
  database().run("INSERT INTO power VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                 {change.cluster, change.pool, change.node, change.time, name_of(change.power),
                  std::int64_t{std::llround(1000 * change.watts)}, std::int64_t{change.measured ? 1 : 0}});
}

std::vector<PowerChange> Journal::power_changes() {
  std::vector<PowerChange> changes;
  database().run("SELECT cluster, pool, node, time, state, milliwatts, measured FROM power ORDER BY id", {},
                 [&](const io::Database::Row& row) {
                   changes.push_back({row.text(0), row.text(1), row.text(2), row.integer(3),
                                      read_word<Power>(row.text(4)),
                                      static_cast<double>(row.integer(5)) / 1000, row.integer(6) != 0});
                 });
  return changes;
}

void Journal::log_decision(const Decision& decision) {
  constexpr std::int64_t kMostKeptDecisions = 10'000;
  database().atomically([&] {
    database().run("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                   {decision.cluster, decision.plan, name_of(decision.verdict), decision.by, decision.time,
                    decision.note});
    database().run("DELETE FROM decisions WHERE id <= (SELECT max(id) FROM decisions) - ?",
                   {kMostKeptDecisions});
  });
}

std::vector<Decision> Journal::decisions(std::int64_t count) {
  std::vector<Decision> found;
  database().run("SELECT plan, verdict, who, time, cluster, note FROM decisions ORDER BY id DESC LIMIT ?",
                 {count}, [&](const io::Database::Row& row) {
                   found.push_back({row.text(0), read_word<Verdict>(row.text(1)), row.text(2), row.integer(3),
                                    row.text(4), row.text(5)});
                 });
  std::ranges::reverse(found);
  return found;
}

void Journal::put_samples(const std::string& identity, const std::vector<Sample>& samples,
                          std::int64_t kept_steps) {
  database().atomically([&] {
    std::set<std::pair<std::int64_t, std::int64_t>> periods;
    for (const Sample& own : samples) {
      database().run("INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?)",
                     {identity, own.step, own.time, own.series, own.millionths, own.count});
      periods.emplace(own.step, own.time);
    }
    for (const auto& [step, time] : periods) {
      database().run("DELETE FROM samples WHERE identity = ? AND step = ? AND time <= ?",
                     {identity, step, time - kept_steps * step});
    }
  });
}

std::vector<Sample> Journal::samples(const std::string& identity) {
  std::vector<Sample> found;
  database().run(
      "SELECT series, step, time, millionths, count FROM samples WHERE identity = ?", {identity},
      [&](const io::Database::Row& row) {
        found.push_back({row.text(0), row.integer(1), row.integer(2), row.integer(3), row.integer(4)});
      });
  return found;
}

void Journal::drop_notes(const std::string& identity, std::string_view topic) {
  database().run("DELETE FROM notes WHERE identity = ? AND topic = ?", {identity, topic});
}

std::vector<std::string> Journal::topics(const std::vector<std::string>& identities) {
  std::set<std::string> found;
  for (const std::string& identity : identities) {
    database().run("SELECT DISTINCT topic FROM notes WHERE identity = ?", {identity},
                   [&](const io::Database::Row& row) { found.insert(row.text(0)); });
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> Journal::identities() {
  std::vector<std::string> found;
  database().run("SELECT DISTINCT identity FROM runs", {},
                 [&](const io::Database::Row& row) { found.push_back(row.text(0)); });
  return found;
}

std::vector<Entry> Journal::entries(std::string_view condition, const io::Database::Value& value) {
  std::vector<Entry> found;
  database().run(
      fmt::format(
          "SELECT steps.id, run, cluster, wave, kind, workload, source, node, reason, outcome, "
          "note, handle, steps.begun, ended, spare, count FROM steps JOIN runs ON run = runs.id WHERE {} "
          "ORDER BY steps.id",
          condition),
      {value}, [&](const io::Database::Row& row) { found.push_back(entry_of(row)); });
  return found;
}

}  // namespace evenkeel::state
