#include "io/yaml/yaml_writer.h"

#include <yaml.h>

#include <algorithm>
#include <new>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "io/json/json_writer.h"

namespace evenkeel::io {
namespace {

/// Whether YAML 1.1 or 1.2 may resolve `word`, which is in lower case, to a flag, a number or a date.
bool may_have_another_type(const std::string& word) {
  if (parse_flag(word) || word == "y" || word == "n" || word == ".inf" || word == ".nan") return true;
  if (word.starts_with("0x") || word.starts_with("0o") || word.starts_with("0b")) return true;
  return word.front() != 'e' && word.find_first_not_of("0123456789._-e") == std::string::npos;
}

/// libyaml quotes only what would break the syntax. It knows nothing of types.
bool needs_quotes(const std::string& text, bool bare) {
  const std::string word = lower_case(text);
  if (word.empty() || word == "null" || word.front() == '-') return true;
  if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._/-") != std::string::npos) return true;
  return !bare && may_have_another_type(word);
}

class YamlEmitter {
 public:
  YamlEmitter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_output(&emitter_, &YamlEmitter::append, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  ~YamlEmitter() { yaml_emitter_delete(&emitter_); }
  YamlEmitter(const YamlEmitter&) = delete;
  YamlEmitter& operator=(const YamlEmitter&) = delete;

  std::string write(const Yaml& document) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    emit_value(document);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return text_;
  }

 private:
  void emit_value(const Yaml& value) {
    if (value.shape == Yaml::Shape::kList) {
      const bool flat = std::ranges::all_of(
          value.children, [](const Yaml& child) { return child.shape == Yaml::Shape::kText; });
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
      for (const Yaml& element : value.children) emit_value(element);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (value.shape == Yaml::Shape::kMap) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
      for (const Yaml& member : value.children) {
        emit_scalar(member.key, needs_quotes(member.key, false));
        emit_value(member);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else {
      emit_scalar(value.scalar, value.present() && needs_quotes(value.scalar, value.bare));
    }
  }

  void emit_scalar(std::string text, bool quoted) {
    // libyaml refuses invalid UTF-8, which the JSON writer knows how to replace.
    if (quoted) text = OrderedJson::parse(compact(text)).get<std::string>();
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, reinterpret_cast<yaml_char_t*>(text.data()),
                                      static_cast<int>(text.size()), 1, 1,
                                      quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE));
  }

  /// Emits the event that was just made. With valid text and balanced events, only memory can run out.
  void emit(int made) {
    if (made == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) throw std::bad_alloc();
  }

  // An exception must not unwind through libyaml, which is C.
  static int append(void* text, unsigned char* bytes, std::size_t size) {
    try {
      static_cast<std::string*>(text)->append(reinterpret_cast<char*>(bytes), size);
      return 1;
    } catch (const std::bad_alloc&) {
      return 0;
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

Yaml yaml_text(std::string text) { return {.shape = Yaml::Shape::kText, .scalar = std::move(text)}; }

Yaml yaml_bare(std::string text) {
  return {.shape = Yaml::Shape::kText, .scalar = std::move(text), .bare = true};
}

Yaml yaml_texts(const std::vector<std::string>& texts) {
  Yaml list = yaml_list({});
  for (const std::string& text : texts) list.children.push_back(yaml_text(text));
  return list;
}

Yaml yaml_list(std::vector<Yaml> elements) {
  return {.shape = Yaml::Shape::kList, .children = std::move(elements)};
}

Yaml yaml_map(std::vector<Yaml> members) {
  return {.shape = Yaml::Shape::kMap, .children = std::move(members)};
}

Yaml yaml_member(std::string key, Yaml value) {
  value.key = std::move(key);
  return value;
}

std::string write_yaml(const Yaml& document) { return YamlEmitter().write(document); }

}  // namespace evenkeel::io
