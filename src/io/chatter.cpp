#include "io/chatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "io/decoding.h"
#include "io/documents.h"

namespace evenkeel::io {
namespace {

/// Enough of a line to tell what it is, and to quote it.
constexpr std::size_t kGlimpse = 200;
constexpr std::string_view kBlank = " \t\r";

bool starts_like(std::string_view text, std::string_view start) {
  return std::ranges::equal(text.substr(0, start.size()), start, [](char found, char wanted) {
    return wanted == '#' ? found >= '0' && found <= '9' : found == wanted;
  });
}

bool starts_like_any(std::string_view text, const std::vector<std::string>& starts) {
  return std::ranges::any_of(starts, [&](const std::string& start) { return starts_like(text, start); });
}

/// The whole line at which the source stands, without its newline.
std::string_view whole_line(ByteSource& source) {
  while (source.window().find('\n') == std::string_view::npos && source.extend()) {
  }
  return source.window().substr(0, source.window().find('\n'));
}

void skip_line(ByteSource& source) {
  while (source.window().find('\n') == std::string_view::npos) {
    source.consume(source.window().size());
    if (!source.extend()) return;
  }
  source.consume(source.window().find('\n') + 1);
}

void skip_block(ByteSource& source, const Chatter::Block& block, std::size_t& line) {
  for (bool closed = false; !closed; ++line) {
    if (source.peek(1).empty())
      throw NotData(fmt::format("{}:{}: it is cut off inside {}.", source.name(), line - 1, block.name));
    closed = whole_line(source).find(block.closing) != std::string_view::npos;
    skip_line(source);
  }
}

}  // namespace

Chatter merged(const std::vector<Chatter>& parts) {
  const auto append = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
  Chatter all;
  for (const Chatter& part : parts) {
    append(all.warnings, part.warnings);
    append(all.failures, part.failures);
    append(all.tables, part.tables);
    append(all.blocks, part.blocks);
  }
  return all;
}

std::optional<char> skip_chatter(ByteSource& source, const Chatter& chatter, std::size_t& line) {
  for (;;) {
    if (source.peek(kByteOrderMark.size()) == kByteOrderMark) source.consume(kByteOrderMark.size());
    const std::string_view glimpse = source.peek(kGlimpse);
    if (glimpse.empty()) return std::nullopt;
    const std::string_view text = glimpse.substr(0, glimpse.find('\n'));
    const std::size_t first = text.find_first_not_of(kBlank);
    if (first == std::string_view::npos && text.size() == kGlimpse) {
      source.consume(kGlimpse);
      continue;
    }
    const auto block = std::ranges::find_if(
        chatter.blocks, [&](const Chatter::Block& known) { return starts_like(text, known.opening); });
    if (block != chatter.blocks.end()) {
      skip_block(source, *block, line);
      continue;
    }
    if (starts_like_any(text, chatter.failures)) {
      throw NotData(fmt::format("{}:{}: the command that saved it failed, with \"{}\".", source.name(), line,
                                text.substr(0, text.find('\r'))));
    }
    if (starts_like_any(text, chatter.tables))
      throw NotData(fmt::format("{}:{}: this is a table for people, not JSON or YAML.", source.name(), line));
    if (first != std::string_view::npos && !starts_like_any(text, chatter.warnings)) return text[first];
    skip_line(source);
    ++line;
  }
}

}  // namespace evenkeel::io
