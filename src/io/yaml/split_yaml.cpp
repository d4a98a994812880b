#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "base/error.h"
#include "io/documents.h"
#include "io/limits.h"
#include "io/yaml/yaml_events.h"

namespace evenkeel::io {
namespace {

// Aliases of aliases grow exponentially.
constexpr std::size_t kMostAliasedBytes = 4 * kLargestValue;

// Every scalar of a dump passes here, and the JSON library would copy each one twice.
void append_quoted(std::string& json, std::string_view text) {
  json += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    if (static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      json += byte;
    }
  }
  json += '"';
}

/// Turns libyaml's events into JSON text, so that one decoder serves both formats. Every scalar but
/// null becomes a string, which keeps its spelling; Json reads numbers and flags from strings.
class YamlSplitter {
 public:
  YamlSplitter(ByteSource& source, std::size_t line, const PieceHandler& handle)
      : source_(source), handle_(handle), events_(source, line) {}

  void run() {
    while (events_.advance() != YAML_STREAM_END_EVENT) {
      kind_.clear();
      if (events_.type() == YAML_SEQUENCE_START_EVENT) stream_items();
      if (events_.type() == YAML_MAPPING_START_EVENT) read_document();
      if (events_.type() == YAML_SCALAR_EVENT && !events_.is_null()) {
        throw NotData(fmt::format("{}:{}: this is plain text, not a JSON or YAML document.", source_.name(),
                                  events_.line()));
      }
    }
  }

 private:
  void read_document() {
    const std::size_t start = written_line_ = events_.line();
    std::string envelope = "{";
    std::set<std::string> keys;
    bool streamed = false;
    while (events_.advance() != YAML_MAPPING_END_EVENT) {
      const std::size_t key_line = events_.line();
      const std::string key = take_key(keys);
      if (events_.type() == YAML_SEQUENCE_START_EVENT && is_streamed(key)) {
        stream_items();
        streamed = true;
        continue;
      }
      if (names_kind(key) && events_.type() == YAML_SCALAR_EVENT) kind_ = events_.scalar();
      append_member(envelope, key, key_line, 1);
    }
    envelope += '}';
    if (streamed) std::erase(envelope, '\n');
    deliver(handle_, {streamed ? Piece::Role::kEnvelope : Piece::Role::kDocument, {}, start, kind_, true},
            envelope);
  }

  void stream_items() {
    std::string item;
    while (events_.advance() != YAML_SEQUENCE_END_EVENT) {
      const std::size_t start = written_line_ = events_.line();
      item.clear();
      append_value(item, 1);
      deliver(handle_, {Piece::Role::kItem, {}, start, kind_, true}, item);
    }
  }

  void append_value(std::string& json, int depth) {
    if (depth > kDeepestNesting) fail("the YAML nests too deeply. Check that this is a cluster dump.");
    if (events_.type() == YAML_ALIAS_EVENT) {
      append_alias(json);
      return;
    }
    const std::size_t start = json.size();
    const std::string name(events_.anchor());
    if (events_.type() == YAML_SEQUENCE_START_EVENT) {
      json += '[';
      while (events_.advance() != YAML_SEQUENCE_END_EVENT) {
        if (json.size() > start + 1) json += ',';
        catch_up(json, events_.line());
        append_value(json, depth + 1);
      }
      json += ']';
    } else if (events_.type() == YAML_MAPPING_START_EVENT) {
      json += '{';
      std::set<std::string> keys;
      while (events_.advance() != YAML_MAPPING_END_EVENT) {
        const std::size_t key_line = events_.line();
        append_member(json, take_key(keys), key_line, depth + 1);
      }
      json += '}';
    } else if (events_.is_null()) {
      json += "null";
    } else {
      append_quoted(json, events_.scalar());
    }
    if (json.size() > kLargestValue) refuse_long_value(source_.name(), events_.line());
    if (name.empty()) return;
    std::string& anchored = anchors_[name] = json.substr(start);
    std::erase(anchored, '\n');
    charge_aliases(anchored.size());
  }

  void charge_aliases(std::size_t bytes) {
    aliased_bytes_ += bytes;
    if (aliased_bytes_ > kMostAliasedBytes) fail("the aliases expand too far. Save the file as JSON.");
  }

  void append_member(std::string& json, const std::string& key, std::size_t key_line, int depth) {
    if (json.back() != '{') json += ',';
    catch_up(json, key_line);
    append_quoted(json, key);
    json += ':';
    append_value(json, depth);
  }

  void append_alias(std::string& json) {
    const auto found = anchors_.find(std::string(events_.anchor()));
    if (found == anchors_.end()) fail("this alias has no anchor before it. Define the anchor first.");
    charge_aliases(found->second.size());
    if (json.size() + found->second.size() > kLargestValue)
      fail("the aliases expand too far. Save the file as JSON.");
    json += found->second;
  }

  /// Leaves the key's value as the current event.
  std::string take_key(std::set<std::string>& seen) {
    if (events_.type() != YAML_SCALAR_EVENT) fail("a key must be plain text. Correct the YAML.");
    std::string key(events_.scalar());
    if (key == "<<") fail("merge keys (<<) are not supported. Write the keys out.");
    if (!seen.insert(key).second) {
      fail(fmt::format("the key \"{}\" appears twice. Remove one, or put --- between documents.", key));
    }
    events_.advance();
    return key;
  }

  /// Adds as many newlines as bring `json` to `line`, so that a fault in the JSON has its YAML's line.
  void catch_up(std::string& json, std::size_t line) {
    if (line <= written_line_) return;
    json.append(std::min(line - written_line_, kLargestValue), '\n');
    written_line_ = line;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("{}:{}: {}", source_.name(), events_.line(), problem));
  }

  ByteSource& source_;
  const PieceHandler& handle_;
  YamlEvents events_;
  /// The line of the stream that the end of the text being written stands for.
  std::size_t written_line_ = 0;
  std::map<std::string, std::string> anchors_;
  std::size_t aliased_bytes_ = 0;
  std::string kind_;
};

}  // namespace

void split_yaml(ByteSource& source, std::size_t line, const PieceHandler& handle) {
  try {
    YamlSplitter(source, line, handle).run();
  } catch (const YamlSyntaxError& error) {
    throw InputError(
        fmt::format("{}:{}: this is not valid YAML or JSON ({}). Correct it or save the file again.",
                    source.name(), error.line, error.what()));
  }
}

}  // namespace evenkeel::io
