#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "io/byte_source.h"
#include "io/chatter.h"
#include "io/json/json.h"

/// Splits a stream of JSON or YAML documents into pieces that are small enough to parse one at a time, so a
/// dump of any size is read in little memory.
namespace evenkeel::io {

/// The input is something other than JSON or YAML. Only the caller knows how to save it properly.
class NotData : public InputError {
 public:
  using InputError::InputError;
};

/// One piece of a JSON or YAML stream, as JSON text that is followed by padding. Each value of an item or
/// a document is as many lines down in `text` as it is in the stream.
struct Piece {
  enum class Role : std::uint8_t {
    kItem,      ///< An element of a top-level list, or of a top-level `items` or `data`.
    kEnvelope,  ///< What surrounded such a list, delivered after its items.
    kDocument,  ///< A whole document that holds no such list.
  };

  Role role = Role::kItem;
  std::string_view text;
  std::size_t line = 1;
  /// The enclosing document's `kind` or `format`, if it has come by yet.
  std::string_view list_kind;
  /// The format cannot show by itself that the piece is whole, as with YAML.
  bool may_be_cut = false;
};

using PieceHandler = std::function<void(const Piece&)>;

/// Streams every document of `source`, holding one list item in memory at a time. The format is
/// recognised by content. Throws InputError with the file and line, also for a stream that is cut off.
void read_pieces(ByteSource& source, const Chatter& chatter, const PieceHandler& handle);

/// Runs `read`, and puts a place in front of any InputError that it throws and `remedy` behind. `line` is
/// where the text that `read` decodes begins. A JsonError is reported at its own line within that text.
void at_place(const std::string& file, std::size_t line, std::string_view remedy,
              const std::function<void()>& read);

/// These do the work of read_pieces() for one format. `line` is the number of the line at which `source`
/// stands.
void split_json(ByteSource& source, const Chatter& chatter, std::size_t line, const PieceHandler& handle);
void split_yaml(ByteSource& source, std::size_t line, const PieceHandler& handle);

/// Whether the top-level key holds a list that is streamed.
[[nodiscard]] inline bool is_streamed(std::string_view key) { return key == "items" || key == "data"; }

[[nodiscard]] inline bool names_kind(std::string_view key) { return key == "kind" || key == "format"; }

/// Hands over `text` with the padding that a Piece promises.
void deliver(const PieceHandler& handle, Piece piece, std::string& text);

}  // namespace evenkeel::io
