#include "io/documents.h"

#include <fmt/core.h>

#include "io/error.h"

namespace evenkeel::io {

void read_pieces(ByteSource& source, const PieceHandler& handle) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr std::string_view kBlank = " \t\r\n";
  source.extend();
  if (source.window().starts_with(kByteOrderMark)) source.consume(kByteOrderMark.size());
  while (source.window().find_first_not_of(kBlank) == std::string_view::npos) {
    if (!source.extend()) {
      throw InputError(source.name() + ": it is empty. Check that the command that saved it succeeded.");
    }
  }
  const char first = source.window()[source.window().find_first_not_of(kBlank)];
  // JSON in UTF-16 goes to the YAML reader too, which decodes it.
  if (first == '{' || first == '[') {
    split_json(source, handle);
  } else {
    split_yaml(source, handle);
  }
}

void at_place(const std::string& file, std::size_t line, std::string_view remedy,
              const std::function<void()>& read) {
  try {
    read();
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
