#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// All input is read through a ByteSource, which enforces the limits on size and hides gzip and UTF-16 from
/// the parsers.
namespace evenkeel::io {

/// A window onto a stream of bytes. The window is always followed by readable padding.
class ByteSource {
 public:
  /// Fills a buffer of the given size and returns how many bytes it wrote, which is zero at the end.
  using Reader = std::function<std::size_t(char*, std::size_t)>;

  ByteSource(std::string name, Reader reader);
  /// Opens a file, or standard input for `-`. Gzip is unpacked, and UTF-16 becomes UTF-8. Throws InputError.
  [[nodiscard]] static ByteSource open(const std::string& path);
  [[nodiscard]] static ByteSource of_text(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// Drops bytes from the front of the window, which must hold that many.
  void consume(std::size_t count) { begin_ += count; }
  /// Lengthens the window, which may move it. Returns false at the end of the input. Throws InputError.
  bool extend();
  /// Returns the next `count` bytes, or fewer at the end, without consuming them. It may move the window.
  [[nodiscard]] std::string_view peek(std::size_t count);

 private:
  std::string name_;
  Reader reader_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t total_ = 0;
};

}  // namespace evenkeel::io
