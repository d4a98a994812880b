#include "formats/accounting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "io/time.h"

namespace evenkeel::formats {
namespace {

using Cells = std::vector<std::string_view>;

/// Thirty years of seconds, which is also far more processors than any machine has.
constexpr double kLargestAccounted = 1e9;

std::string_view without_padding(std::string_view cell) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of(" \"")));
  return cell.substr(0, cell.find_last_not_of(" \"") + 1);
}

/// A spreadsheet puts a cell that holds the delimiter in quotes.
Cells cells_in(std::string_view line, std::string_view delimiter) {
  Cells cells;
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t quote =
        line.substr(start).starts_with('"') ? line.find('"' + std::string(delimiter), start + 1) : start;
    const std::size_t end =
        std::min(line.find(delimiter, quote == std::string_view::npos ? start : quote), line.size());
    cells.push_back(without_padding(line.substr(start, end - start)));
    start = end + delimiter.size();
  }
  return cells;
}

/// A time without a zone is taken as UTC. Returns nothing for a job that has not got so far.
std::optional<double> moment_in(std::string_view cell) {
  if (cell.empty() || cell == "Unknown" || cell == "None" || cell == "0") return std::nullopt;
  std::string text(cell);
  std::ranges::replace(text, ' ', 'T');
  auto moment = parse_number<std::int64_t>(cell);
  if (!moment) moment = io::parse_utc_time(text + "Z");
  if (!moment || *moment < 0) {
    throw InputError(fmt::format("\"{}\" is not a time such as 2026-01-05T08:00:00. Unset SLURM_TIME_FORMAT",
                                 cell.substr(0, 40)));
  }
  // Later versions of Grid Engine count in milliseconds or microseconds.
  while (*moment > std::int64_t{1} << 35) *moment /= 1000;
  return static_cast<double>(*moment);
}

/// `1-02:00:00` or `02:00`. A word such as UNLIMITED is zero.
double span_in(std::string_view cell) {
  const auto number = [](std::string_view text) {
    return static_cast<double>(parse_number<std::uint32_t>(text).value_or(0));
  };
  const std::size_t dash = cell.find('-');
  double seconds = 0;
  for (const std::string& part : words_in(cell.substr(dash + 1), ":")) seconds = 60 * seconds + number(part);
  return std::min(kLargestAccounted,
                  seconds + (dash == std::string_view::npos ? 0 : 86'400 * number(cell.substr(0, dash))));
}

/// sacct writes 2,048 as `2K`.
std::int64_t processors_in(std::string_view cell) {
  const bool thousands = cell.ends_with('K');
  const auto number = parse_number<double>(cell.substr(0, cell.size() - (thousands ? 1 : 0)));
  if (!number || !std::isfinite(*number) || *number < 0 || *number > kLargestAccounted)
    throw InputError(fmt::format("\"{}\" is not a count of processors", cell.substr(0, 40)));
  return std::llround(*number * (thousands ? 1024 : 1));
}

std::optional<LoggedJob> grid_engine_job(std::string_view line) {
  constexpr std::size_t kFields = 43;
  const Cells cells = cells_in(line, ":");
  if (cells.size() < kFields)
    throw InputError(
        fmt::format("a job has at least {} fields, and this line has {}", kFields, cells.size()));
  const auto submitted = moment_in(cells[8]);
  const auto start = moment_in(cells[9]);
  const auto end = moment_in(cells[10]);
  // The tasks of a parallel job may have lines of their own besides the job's.
  if (!submitted || !start || !end || cells[41] != "NONE") return std::nullopt;
  return LoggedJob{*submitted, *end - *start, *end - *start, processors_in(cells[34])};
}

class SacctTable {
 public:
  explicit SacctTable(std::string_view header) : header_(header) {
    const auto is_letter = [](char symbol) { return std::isalnum(static_cast<unsigned char>(symbol)) != 0; };
    const auto* first = std::ranges::find_if(header, is_letter);
    const auto* gap = std::find_if_not(first, header.end(), is_letter);
    const std::string_view between(gap, std::find_if(gap, header.end(), is_letter));
    delimiter_ = without_padding(between);
    is_padded_ = delimiter_.empty();
    if (is_padded_) delimiter_ = " ";
    names_ = words_in(lower_case(header), delimiter_ + " \"");
  }

  [[nodiscard]] bool is_sacct() const { return column({"jobid", "jobidraw", "submit", "start"}).has_value(); }

  void require_columns() {
    id_ = column({"jobid", "jobidraw"});
    submit_ = column({"submit", "eligible"});
    eligible_ = column({"eligible"});
    start_ = column({"start"});
    end_ = column({"end"});
    elapsed_ = column({"elapsed", "elapsedraw"});
    processors_ = column({"alloccpus", "ncpus", "reqcpus"});
    limit_ = column({"timelimit"});
    if (!submit_ || !processors_ || (!elapsed_ && (!start_ || !end_)))
      throw InputError(
          "columns are missing. Run: sacct -aXP -S now-30days -o JobID,Submit,Start,End,AllocCPUS,Timelimit");
  }

  std::optional<LoggedJob> operator()(std::string_view line) {
    if (line == header_) return std::nullopt;
    if (line.starts_with("--")) {
      rule_ = line;
      return std::nullopt;
    }
    const Cells cells = cells_of(line);
    const auto cell = [&](std::optional<std::size_t> position) { return position ? cells[*position] : ""; };
    // A step's time is part of its job's.
    if (cell(id_).find('.') != std::string_view::npos) return std::nullopt;
    const auto submitted = moment_in(cell(submit_));
    const auto start = moment_in(cell(start_));
    const auto end = moment_in(cell(end_));
    if (!submitted || (start_ && !start) || (end_ && !end)) return std::nullopt;
    const double seconds = elapsed_ ? span_in(cell(elapsed_)) : end.value_or(0) - start.value_or(0);
    // A job that was held, or waited for another, needed no node meanwhile.
    return LoggedJob{std::max(*submitted, moment_in(cell(eligible_)).value_or(0)), seconds,
                     std::max(seconds, span_in(cell(limit_))), processors_in(cell(processors_))};
  }

 private:
  [[nodiscard]] std::optional<std::size_t> column(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view name : wanted) {
      if (const auto found = std::ranges::find(names_, name); found != names_.end())
        return found - names_.begin();
    }
    return std::nullopt;
  }

  /// Without -P, the line of dashes under the header shows how wide each column is.
  [[nodiscard]] Cells cells_of(std::string_view line) const {
    Cells cells;
    if (is_padded_ && !rule_.empty()) {
      for (std::size_t start = 0; start < rule_.size();) {
        const std::size_t end = std::min(rule_.find(' ', start), rule_.size());
        cells.push_back(without_padding(line.substr(std::min(start, line.size()), end - start)));
        start = end + 1;
      }
    } else {
      cells = cells_in(line, delimiter_);
    }
    // With -p, each line ends in a delimiter.
    if (cells.size() == names_.size() + 1 && cells.back().empty()) cells.pop_back();
    if (cells.size() != names_.size()) {
      throw InputError(
          fmt::format("the header has {} columns, and this line has {}. Leave out free text such as JobName",
                      names_.size(), cells.size()));
    }
    return cells;
  }

  std::string header_;
  std::string delimiter_;
  bool is_padded_ = false;
  std::string rule_;
  std::vector<std::string> names_;
  std::optional<std::size_t> id_;
  std::optional<std::size_t> submit_;
  std::optional<std::size_t> eligible_;
  std::optional<std::size_t> start_;
  std::optional<std::size_t> end_;
  std::optional<std::size_t> elapsed_;
  std::optional<std::size_t> processors_;
  std::optional<std::size_t> limit_;
};

}  // namespace

AccountingReader accounting_reader(std::string_view first_line) {
  constexpr std::ptrdiff_t kFewestColons = 40;
  SacctTable table(first_line);
  if (table.is_sacct()) {
    table.require_columns();
    return table;
  }
  if (std::ranges::count(first_line, ':') >= kFewestColons) return grid_engine_job;
  return nullptr;
}

}  // namespace evenkeel::formats
