#include "io/yaml/yaml_events.h"

#include <new>
#include <utility>

#include "io/limits.h"

namespace evenkeel::io {
namespace {

template <typename Char>
std::string_view text_at(const Char* text) {
  return text == nullptr ? std::string_view{} : reinterpret_cast<const char*>(text);
}

}  // namespace

YamlEvents::YamlEvents(ByteSource& source, std::size_t first_line)
    : source_(source), first_line_(first_line) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_input(&parser_, &YamlEvents::read, this);
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

yaml_event_type_t YamlEvents::advance() {
  before_last_ = std::exchange(last_, {type() == YAML_SCALAR_EVENT ? style() : YAML_ANY_SCALAR_STYLE,
                                       event_.start_mark.line, event_.end_mark.line});
  yaml_event_delete(&event_);
  unparsed_ = 0;
  if (yaml_parser_parse(&parser_, &event_) == 0) fail();
  track_collections();
  return type();
}

std::string_view YamlEvents::anchor() const {
  if (type() == YAML_SEQUENCE_START_EVENT) return text_at(event_.data.sequence_start.anchor);
  if (type() == YAML_MAPPING_START_EVENT) return text_at(event_.data.mapping_start.anchor);
  return text_at(type() == YAML_ALIAS_EVENT ? event_.data.alias.anchor : event_.data.scalar.anchor);
}

bool YamlEvents::is_null() const {
  const std::string_view text = scalar();
  return style() == YAML_PLAIN_SCALAR_STYLE &&
         (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
}

// An exception must not unwind through libyaml, which is C.
int YamlEvents::read(void* self, unsigned char* into, std::size_t size, std::size_t* count) {
  auto& events = *static_cast<YamlEvents*>(self);
  ByteSource& source = events.source_;
  try {
    if (source.window().empty()) source.extend();
    *count = source.window().copy(reinterpret_cast<char*>(into), size);
    source.consume(*count);
    events.unparsed_ += *count;
    if (events.unparsed_ > kLargestValue)
      refuse_long_value(source.name(), events.last_.last_line + events.first_line_);
    return 1;
  } catch (const std::exception&) {
    events.read_failure_ = std::current_exception();
    return 0;
  }
}

void YamlEvents::track_collections() {
  const std::size_t at = event_.start_mark.line;
  if (!open_.empty() && open_.back().line == at) open_.back().has_entry_on_first_line = true;
  if (type() == YAML_SEQUENCE_START_EVENT)
    open_.push_back({at, event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE});
  if (type() == YAML_MAPPING_START_EVENT)
    open_.push_back({at, event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE});
  if (type() == YAML_SEQUENCE_END_EVENT || type() == YAML_MAPPING_END_EVENT) open_.pop_back();
}

void YamlEvents::fail() const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (parser_.problem == nullptr) throw std::bad_alloc();
  const bool unreadable = parser_.error == YAML_READER_ERROR;
  const std::size_t noticed_on = unreadable ? line_of_bad_character() : parser_.problem_mark.line;
  throw YamlSyntaxError(parser_.problem, (unreadable ? noticed_on : line_of_fault()) + first_line_,
                        noticed_on + first_line_);
}

// libyaml decodes far ahead of its scanner, and marks no line when that fails. The bad character is the one
// that follows what it has decoded.
std::size_t YamlEvents::line_of_bad_character() const {
  const std::string_view decoded(reinterpret_cast<const char*>(parser_.buffer.pointer),
                                 reinterpret_cast<const char*>(parser_.buffer.last));
  std::size_t found = parser_.mark.line;
  for (std::size_t at = 0; at < decoded.size(); ++at) {
    if (decoded[at] == '\n' || (decoded[at] == '\r' && decoded.substr(at + 1, 1) != "\n")) ++found;
  }
  return found;
}

// A missing colon, quote or bracket is noticed only at some later token, which itself is innocent.
std::size_t YamlEvents::line_of_fault() const {
  const std::size_t noticed_on = parser_.problem_mark.line;
  const std::string_view context = text_at(parser_.context);
  if (context == "while scanning a simple key" || context == "while scanning a quoted scalar")
    return parser_.context_mark.line;

  // A text that runs on into this line has swallowed the start of it.
  const bool runs_on = last_.first_line < noticed_on && last_.last_line == noticed_on;
  if (runs_on &&
      (last_.style == YAML_SINGLE_QUOTED_SCALAR_STYLE || last_.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE))
    return last_.first_line;

  if (!open_.empty() && open_.back().in_brackets) {
    const bool at_end = parser_.problem_mark.index == parser_.mark.index && *parser_.buffer.pointer == '\0';
    // In JSON, where everything is in brackets, they do span lines.
    const bool meant_for_one_line = open_.back().has_entry_on_first_line && !open_.front().in_brackets;
    return parser_.error == YAML_PARSER_ERROR && (at_end || meant_for_one_line) ? open_.back().line
                                                                                : noticed_on;
  }
  // Bare text that follows no key on its line is a key without its colon. Otherwise this line is indented too
  // far.
  const bool follows_key =
      before_last_.style != YAML_ANY_SCALAR_STYLE && before_last_.last_line == last_.first_line;
  return runs_on && last_.style == YAML_PLAIN_SCALAR_STYLE && !follows_key ? last_.first_line : noticed_on;
}

}  // namespace evenkeel::io
