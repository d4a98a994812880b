#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "io/chatter.h"
#include "io/documents.h"
#include "io/json/json_lines.h"
#include "io/json/value_scanner.h"
#include "io/limits.h"

namespace evenkeel::io {
namespace {

constexpr std::string_view kCorrectJson = "Correct the JSON or save the file again.";

class JsonSplitter {
 public:
  JsonSplitter(ByteSource& source, const Chatter& chatter, std::size_t line, const PieceHandler& handle)
      : source_(source), chatter_(chatter), handle_(handle), line_(line) {}

  void run() {
    while (const auto first = skip_chatter(source_, chatter_, line_)) {
      kind_.clear();
      opened_on_ = line_;
      if (*first == '[') {
        stream_items();
      } else {
        read_object();
      }
    }
  }

 private:
  void read_object() {
    envelope_ = "{";
    envelope_line_ = envelope_end_line_ = line_;
    bool streamed = false;
    expect('{');
    for (bool first = true; !closes('}', first); first = false) {
      if (next() != '"') unexpected("a key in quotes");
      const std::size_t key_line = line_;
      const std::string key(take_value());
      if (line_ != key_line) require_valid(key, key_line);
      expect(':');
      if (next() == '[' && is_streamed(unquoted(key))) {
        if (!std::exchange(streamed, true)) require_valid(envelope_ + '}', envelope_line_);
        stream_items();
        continue;
      }
      const std::size_t value_line = line_;
      const std::string_view value = take_value();
      if (names_kind(unquoted(key)) && value.starts_with('"')) kind_ = unquoted(value);
      if (envelope_.size() > 1) envelope_ += ',';
      // The lines of a streamed list are too many to stand in for, so what follows one is checked here.
      if (streamed) require_valid(fmt::format("{{{}:{}}}", key, value), value_line);
      append(key, streamed ? envelope_end_line_ : key_line);
      envelope_ += ':';
      append(value, streamed ? envelope_end_line_ : value_line);
      envelope_end_line_ = line_;
    }
    envelope_ += '}';
    if (streamed) std::erase(envelope_, '\n');
    deliver(handle_, {streamed ? Piece::Role::kEnvelope : Piece::Role::kDocument, {}, envelope_line_, kind_},
            envelope_);
    envelope_.clear();
  }

  /// Adds `text` to the envelope, after as many newlines as put it on `line`.
  void append(std::string_view text, std::size_t line) {
    envelope_.append(std::min(line - envelope_end_line_, kLargestValue), '\n').append(text);
    envelope_end_line_ = line;
    if (envelope_.size() <= kLargestValue) return;
    throw InputError(fmt::format(
        "{}:{}: this object is longer than the limit of {} MiB. Check that this is the right file.",
        source_.name(), envelope_line_, kLargestValue / kMebibyte));
  }

  void stream_items() {
    const std::size_t outer = std::exchange(opened_on_, line_);
    expect('[');
    for (bool first = true; !closes(']', first); first = false) {
      next();
      const std::size_t line = line_;
      handle_({Piece::Role::kItem, take_value(), line, kind_});
    }
    opened_on_ = outer;
  }

  /// Steps over the comma before an element, or over the bracket behind the last.
  bool closes(char bracket, bool first) {
    if (next() == bracket) {
      source_.consume(1);
      return true;
    }
    if (!first) expect(',');
    return false;
  }

  /// Valid until the source is read again.
  std::string_view take_value() {
    next();
    ValueScanner scanner;
    std::optional<std::size_t> length = scanner.length(source_.window());
    while (!length) {
      const bool too_long = source_.window().size() >= kLargestValue;
      if (too_long || !source_.extend()) {
        // A stray quote or bracket also keeps a value from ending, and shows near its start.
        require_valid(envelope_, envelope_line_);
        const std::string_view start = source_.window().substr(0, kLargestValue / 16);
        require_valid(start.substr(0, start.find_last_not_of("\r\n") + 1), line_);
        if (too_long) refuse_long_value(source_.name(), line_);
        cut_off(line_);
      }
      length = scanner.length(source_.window());
    }
    if (*length == 0) unexpected("a value");
    const std::string_view value = source_.window().substr(0, *length);
    source_.consume(*length);
    line_ += scanner.newlines();
    return value;
  }

  std::optional<char> peek() {
    while (!source_.window().empty() || source_.extend()) {
      const char byte = source_.window().front();
      if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t') return byte;
      if (byte == '\n') ++line_;
      source_.consume(1);
    }
    return std::nullopt;
  }

  char next() {
    const auto byte = peek();
    if (!byte) {
      require_valid(envelope_, envelope_line_);
      cut_off(opened_on_);
    }
    return *byte;
  }

  void expect(char wanted) {
    if (next() != wanted) unexpected(fmt::format("'{}'", wanted));
    source_.consume(1);
  }

  static std::string_view unquoted(std::string_view text) { return text.substr(1, text.size() - 2); }

  /// Throws if `text`, which starts on `line`, is neither JSON nor the start of it. Values are cut out by
  /// their brackets alone, so a slip in one may make the splitter stumble only later.
  void require_valid(std::string_view text, std::size_t line) const {
    if (const auto lines = lines_before_syntax_error(text)) {
      throw InputError(
          fmt::format("{}:{}: this is not valid JSON. {}", source_.name(), line + *lines, kCorrectJson));
    }
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    require_valid(envelope_, envelope_line_);
    const std::string_view found = source_.window().substr(0, 24);
    throw InputError(fmt::format("{}:{}: expected {} before \"{}\". {}", source_.name(), line_, wanted,
                                 found.substr(0, found.find('\n')), kCorrectJson));
  }

  [[noreturn]] void cut_off(std::size_t line) const {
    throw InputError(
        fmt::format("{}:{}: the JSON is cut off: what starts here never ends. Save the file again.",
                    source_.name(), line));
  }

  ByteSource& source_;
  const Chatter& chatter_;
  const PieceHandler& handle_;
  std::size_t line_;
  /// The line of the innermost bracket that the splitter itself has stepped into.
  std::size_t opened_on_ = 0;
  /// The members of the present top-level object, less its streamed list, and the lines that they span.
  std::string envelope_;
  std::size_t envelope_line_ = 0;
  std::size_t envelope_end_line_ = 0;
  std::string kind_;
};

}  // namespace

void split_json(ByteSource& source, const Chatter& chatter, std::size_t line, const PieceHandler& handle) {
  JsonSplitter(source, chatter, line, handle).run();
}

}  // namespace evenkeel::io
