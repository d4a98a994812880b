#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace evenkeel::io {

/// A window onto a stream of bytes. The window is always followed by readable padding.
class ByteSource {
 public:
  /// Fills up to so many bytes and says how many. Zero is the end.
  using Reader = std::function<std::size_t(char*, std::size_t)>;

  ByteSource(std::string name, Reader reader);
  /// `-` is standard input. Gzip is unpacked, and UTF-16 becomes UTF-8.
  [[nodiscard]] static ByteSource open(const std::string& path);
  [[nodiscard]] static ByteSource of_text(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void consume(std::size_t count) { begin_ += count; }
  /// Lengthens the window, which may move it. False at the end of the input.
  bool extend();
  /// The next so many bytes, or fewer at the end. It may move the window.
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
