#include "io/os/database.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "base/error.h"

namespace evenkeel::io {

std::int64_t Database::Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string Database::Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  constexpr int kWaitForOthersMilliseconds = 10'000;
  sqlite3* handle = nullptr;
  const int result = sqlite3_open(path_.c_str(), &handle);
  handle_.reset(handle);
  if (result != SQLITE_OK) throw InputError(record_failure());
  sqlite3_busy_timeout(handle, kWaitForOthersMilliseconds);
  opened_ = file_at_path();
}

// SQLite's own SQLITE_FCNTL_HAS_MOVED looks behind a symbolic link, and so misses one that is moved aside.
std::optional<Database::FileId> Database::file_at_path() const {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

bool Database::is_stale() const {
  if (path_ == ":memory:" || sqlite3_get_autocommit(handle_.get()) == 0) return false;
  return failed_ || !opened_ || file_at_path() != opened_;
}

std::string Database::record_failure() {
  failed_ = true;
  const int code = sqlite3_errcode(handle_.get());
  const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  return fmt::format("{}: {}. {}", path_, sqlite3_errmsg(handle_.get()),
                     damaged
                         ? "Restore it, or move it aside to start a new one."
                         : "Check the folder, its permissions and free space, or give another --state-dir.");
}

void Database::run_atomically(const std::string& script) {
  const std::string whole = "BEGIN IMMEDIATE;" + script + ";COMMIT";
  if (sqlite3_exec(handle_.get(), whole.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) return;
  const std::string message = record_failure();
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  throw InputError(message);
}

void Database::atomically(const std::function<void()>& work) {
  run("BEGIN IMMEDIATE");
  try {
    work();
    run("COMMIT");
  } catch (const InputError&) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::run(std::string_view statement, const std::vector<Value>& values,
                   const std::function<void(const Row&)>& each_row) {
  auto known = prepared_.find(statement);
  if (known == prepared_.end()) {
    sqlite3_stmt* fresh = nullptr;
    sqlite3_prepare_v2(handle_.get(), statement.data(), static_cast<int>(statement.size()), &fresh, nullptr);
    if (fresh == nullptr) throw InputError(record_failure());
    known = prepared_.try_emplace(std::string(statement), fresh, sqlite3_finalize).first;
  }
  sqlite3_stmt* prepared = known->second.get();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> rewinder(prepared, sqlite3_reset);
  int position = 0;
  for (const Value& value : values) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      sqlite3_bind_text(prepared, ++position, text->empty() ? "" : text->data(),
                        static_cast<int>(text->size()), nullptr);
    } else {
      sqlite3_bind_int64(prepared, ++position, std::get<std::int64_t>(value));
    }
  }
  for (int result = sqlite3_step(prepared); result != SQLITE_DONE; result = sqlite3_step(prepared)) {
    if (result != SQLITE_ROW) throw InputError(record_failure());
    if (each_row) each_row(Row(prepared));
  }
}

std::int64_t Database::number(std::string_view statement, const std::vector<Value>& values) {
  std::int64_t found = 0;
  run(statement, values, [&](const Row& row) { found = row.integer(0); });
  return found;
}

}  // namespace evenkeel::io
