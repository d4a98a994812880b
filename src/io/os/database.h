#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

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

  /// Creates the file if need be. `:memory:` names none.
  explicit Database(std::string path);

  /// Several statements, which take effect together or not at all.
  void run_atomically(const std::string& script);
  /// The same for whatever `work` runs.
  void atomically(const std::function<void()>& work);
  /// One statement, with `values` for its question marks.
  void run(std::string_view statement, const std::vector<Value>& values = {},
           const std::function<void(const Row&)>& each_row = {});
  /// The first column of the last row, or zero.
  [[nodiscard]] std::int64_t number(std::string_view statement, const std::vector<Value>& values = {});

 private:
  [[nodiscard]] std::string complaint() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  /// Preparing a statement costs more than running it.
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> prepared_;
};

}  // namespace evenkeel::io
