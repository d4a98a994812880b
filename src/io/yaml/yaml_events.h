#pragma once

#include <yaml.h>

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "io/byte_source.h"

/// The one wrapper of libyaml's parser. The tree of a configuration and the splitter of dumps both read
/// through it, so they agree on nulls and on lines. Only their source files include this header.
namespace evenkeel::io {

/// libyaml's complaint, without a file or a remedy, which the caller adds.
class YamlSyntaxError : public InputError {
 public:
  YamlSyntaxError(const char* problem, std::size_t fault_line, std::size_t stop_line)
      : InputError(problem), line(fault_line), noticed_on(stop_line) {}

  /// The line that needs correcting.
  std::size_t line;
  /// The line on which the parser gave up, which may be a later one.
  std::size_t noticed_on;
};

/// A cursor on the events of a YAML stream.
class YamlEvents {
 public:
  /// `first_line` is the number of the line at which `source` stands.
  YamlEvents(ByteSource& source, std::size_t first_line);
  ~YamlEvents();
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  /// Moves to the next event. Throws YamlSyntaxError, or InputError if the source fails or a value is too
  /// long.
  yaml_event_type_t advance();

  [[nodiscard]] yaml_event_type_t type() const { return event_.type; }
  [[nodiscard]] std::size_t line() const { return event_.start_mark.line + first_line_; }
  /// The anchor that this event defines, or for an alias the one that it refers to. It may be empty.
  [[nodiscard]] std::string_view anchor() const;

  // These three are for scalars only.
  [[nodiscard]] std::string_view scalar() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }
  [[nodiscard]] yaml_scalar_style_t style() const { return event_.data.scalar.style; }
  [[nodiscard]] bool is_null() const;

 private:
  /// What the search for a fault's line needs of an event that has passed. Lines count from zero.
  struct Passed {
    yaml_scalar_style_t style = YAML_ANY_SCALAR_STYLE;
    std::size_t first_line = 0;
    std::size_t last_line = 0;
  };

  /// A list or a map that has not ended yet.
  struct Collection {
    std::size_t line = 0;
    bool in_brackets = false;
    /// Its bracket is not the last thing on its line, so the writer probably meant to close it there.
    bool has_entry_on_first_line = false;
  };

  static int read(void* self, unsigned char* into, std::size_t size, std::size_t* count);
  void track_collections();
  [[noreturn]] void fail() const;
  [[nodiscard]] std::size_t line_of_bad_character() const;
  [[nodiscard]] std::size_t line_of_fault() const;

  ByteSource& source_;
  std::size_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  /// How many bytes libyaml has taken since its last event.
  std::size_t unparsed_ = 0;
  std::exception_ptr read_failure_;
  Passed last_;
  Passed before_last_;
  std::vector<Collection> open_;
};

}  // namespace evenkeel::io
