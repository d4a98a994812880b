#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

/// A thin wrapper of SQLite: statements with bound values, transactions, and errors that name a remedy.
namespace evenkeel::io {

/// One SQLite file. Every failure throws InputError with the file's name.
class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Creates the file if need be. The path `:memory:` makes a database without one.
  explicit Database(std::string path);

  /// Whether the caller should open the path anew: it names another file now or none, or a statement has
  /// failed, after which someone may have restored the file in place. Never true inside a transaction.
  [[nodiscard]] bool is_stale() const;

  /// Runs several statements, which take effect together or not at all.
  void run_atomically(const std::string& script);
  /// Does the same for whatever `work` runs.
  void atomically(const std::function<void()>& work);
  /// Runs one statement, with `values` for its question marks.
  void run(std::string_view statement, const std::vector<Value>& values = {},
           const std::function<void(const Row&)>& each_row = {});
  /// Runs one statement, and returns the first column of the last row, or zero.
  [[nodiscard]] std::int64_t number(std::string_view statement, const std::vector<Value>& values = {});

 private:
  /// A file's device and inode.
  using FileId = std::pair<std::uint64_t, std::uint64_t>;

  [[nodiscard]] std::optional<FileId> file_at_path() const;
  /// Notes that the last call has failed, and returns the message for that.
  [[nodiscard]] std::string record_failure();

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::optional<FileId> opened_;
  bool failed_ = false;
  /// Preparing a statement costs more than running it.
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> prepared_;
};

}  // namespace evenkeel::io
