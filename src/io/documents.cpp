#include "io/documents.h"

#include <fmt/core.h>

#include "io/chatter.h"

namespace evenkeel::io {

void read_pieces(ByteSource& source, const Chatter& chatter, const PieceHandler& handle) {
  std::size_t line = 1;
  const std::optional<char> first = skip_chatter(source, chatter, line);
  if (!first) throw NotData(source.name() + ": it is empty. Check that the command that saved it succeeded.");
  if (*first == '{' || *first == '[') {
    split_json(source, chatter, line, handle);
  } else {
    split_yaml(source, line, handle);
  }
}

void at_place(const std::string& file, std::size_t line, std::string_view remedy,
              const std::function<void()>& read) {
  try {
    read();
  } catch (const JsonError& error) {
    throw InputError(fmt::format("{}:{}: {}. {}", file, line + error.lines_down, error.what(), remedy));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}. {}", file, line, error.what(), remedy));
  }
}

void deliver(const PieceHandler& handle, Piece piece, std::string& text) {
  const std::size_t size = text.size();
  text.append(JsonParser::kPadding, ' ');
  piece.text = std::string_view(text).substr(0, size);
  handle(piece);
}

}  // namespace evenkeel::io
