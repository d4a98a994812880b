#include <fmt/core.h>

#include <optional>

#include "base/error.h"
#include "io/chatter.h"
#include "io/documents.h"
#include "io/json/value_scanner.h"
#include "io/limits.h"

namespace evenkeel::io {
namespace {

class JsonSplitter {
 public:
  JsonSplitter(ByteSource& source, const Chatter& chatter, std::size_t line, const PieceHandler& handle)
      : source_(source), chatter_(chatter), handle_(handle), line_(line) {}

  void run() {
    while (const auto first = skip_chatter(source_, chatter_, line_)) {
      kind_.clear();
      if (*first == '[') {
        stream_items();
      } else {
        read_object();
      }
    }
  }

 private:
  void read_object() {
    const std::size_t line = line_;
    std::string envelope = "{";
    bool streamed = false;
    expect('{');
    for (bool first = true; !closes('}', first); first = false) {
      if (next() != '"') unexpected("a key in quotes");
      const std::string key(take_value());
      expect(':');
      if (next() == '[' && is_streamed(unquoted(key))) {
        stream_items();
        streamed = true;
        continue;
      }
      const std::string_view value = take_value();
      if (names_kind(unquoted(key)) && value.starts_with('"')) kind_ = unquoted(value);
      envelope.append(envelope.size() > 1 ? "," : "").append(key).append(":").append(value);
      if (envelope.size() > kLargestValue)
        throw InputError(fmt::format(
            "{}:{}: this object is longer than the limit of {} MiB. Check that this is the right file.",
            source_.name(), line, kLargestValue / kMebibyte));
    }
    envelope += '}';
    deliver(handle_, {streamed ? Piece::Role::kEnvelope : Piece::Role::kDocument, {}, line, kind_}, envelope);
  }

  void stream_items() {
    expect('[');
    for (bool first = true; !closes(']', first); first = false) {
      next();
      const std::size_t line = line_;
      handle_({Piece::Role::kItem, take_value(), line, kind_});
    }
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
      if (!source_.extend()) cut_off();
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
    if (!byte) cut_off();
    return *byte;
  }

  void expect(char wanted) {
    if (next() != wanted) unexpected(fmt::format("'{}'", wanted));
    source_.consume(1);
  }

  static std::string_view unquoted(std::string_view text) { return text.substr(1, text.size() - 2); }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view found = source_.window().substr(0, 24);
    throw InputError(fmt::format("{}:{}: expected {} before \"{}\". Correct the JSON or save the file again.",
                                 source_.name(), line_, wanted, found.substr(0, found.find('\n'))));
  }

  [[noreturn]] void cut_off() const {
    throw InputError(
        fmt::format("{}:{}: the JSON is cut off: what starts here never ends. Save the file again.",
                    source_.name(), line_));
  }

  ByteSource& source_;
  const Chatter& chatter_;
  const PieceHandler& handle_;
  std::size_t line_;
  std::string kind_;
};

}  // namespace

void split_json(ByteSource& source, const Chatter& chatter, std::size_t line, const PieceHandler& handle) {
  JsonSplitter(source, chatter, line, handle).run();
}

}  // namespace evenkeel::io
