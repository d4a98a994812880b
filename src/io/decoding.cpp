#include "io/decoding.h"

#include <fmt/core.h>
#include <iconv.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "base/error.h"
#include "io/limits.h"

namespace evenkeel::io {
namespace {

class Gunzip {
 public:
  explicit Gunzip(ByteSource packed) : packed_(std::move(packed)) {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() { inflateEnd(&stream_); }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;

  std::size_t read(char* into, std::size_t size) {
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out == size && !(between_members_ && packed_.peek(1).empty())) unpack_some();
    const std::size_t count = size - stream_.avail_out;
    given_ += count;
    if (given_ > kLargestValue && given_ / kMostExpansion > taken_) {
      throw InputError(
          fmt::format("{}: it unpacks to over {} times its size, which is the limit. If it is a real "
                      "dump, unpack it first.",
                      packed_.name(), kMostExpansion));
    }
    return count;
  }

 private:
  void unpack_some() {
    if (packed_.window().empty()) packed_.extend();
    const std::string_view packed = packed_.window();
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      throw InputError(packed_.name() + ": the gzip data is damaged or cut off. Save the file again.");
    packed_.consume(packed.size() - stream_.avail_in);
    taken_ += packed.size() - stream_.avail_in;
    between_members_ = status == Z_STREAM_END;
    if (between_members_) inflateReset(&stream_);
  }

  ByteSource packed_;
  z_stream stream_{};
  std::size_t taken_ = 0;
  std::size_t given_ = 0;
  bool between_members_ = false;
};

class FromUtf16 {
 public:
  explicit FromUtf16(ByteSource wide) : wide_(std::move(wide)), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw InputError(wide_.name() + ": this system cannot convert UTF-16. Save the file as UTF-8.");
  }
  ~FromUtf16() { iconv_close(converter_); }
  FromUtf16(const FromUtf16&) = delete;
  FromUtf16& operator=(const FromUtf16&) = delete;

  std::size_t read(char* into, std::size_t size) {
    constexpr std::size_t kLongestLetter = 4;
    char* const start = into;
    std::size_t room = size;
    while (room == size && !wide_.peek(kLongestLetter).empty()) {
      const std::string_view wide = wide_.window();
      // iconv does not write there, whatever its signature says.
      char* from = const_cast<char*>(wide.data());
      std::size_t left = wide.size();
      iconv(converter_, &from, &left, &into, &room);
      if (left == wide.size())
        throw InputError(fmt::format("{}:{}: the UTF-16 text is damaged or cut off. Save the file again.",
                                     wide_.name(), line_));
      wide_.consume(wide.size() - left);
    }
    line_ += std::count(start, into, '\n');
    return size - room;
  }

 private:
  ByteSource wide_;
  iconv_t converter_;
  std::ptrdiff_t line_ = 1;
};

template <typename Decoder>
ByteSource through(ByteSource source) {
  std::string name = source.name();
  const auto decoder = std::make_shared<Decoder>(std::move(source));
  return {std::move(name), [decoder](char* into, std::size_t size) { return decoder->read(into, size); }};
}

}  // namespace

ByteSource decoded(ByteSource source) {
  if (source.peek(2) == "\x1F\x8B") source = through<Gunzip>(std::move(source));
  if (source.peek(2) == "\xFF\xFE" || source.peek(2) == "\xFE\xFF")
    source = through<FromUtf16>(std::move(source));
  if (source.peek(kByteOrderMark.size()) == kByteOrderMark) source.consume(kByteOrderMark.size());
  return source;
}

}  // namespace evenkeel::io
