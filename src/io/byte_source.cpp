#include "io/byte_source.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "io/error.h"
#include "io/json.h"

namespace evenkeel::io {
namespace {

// Small enough to stay in the processor's cache between splitting and parsing.
constexpr std::size_t kChunk = std::size_t{256} * 1024;
// Far above the few megabytes that any platform lets one object have.
constexpr std::size_t kLargestWindow = std::size_t{256} * 1024 * 1024;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw InputError(fmt::format("{}: cannot read it: {}. Check the path and its permissions.", name,
                               std::generic_category().message(errno)));
}

}  // namespace

ByteSource::ByteSource(std::string name, Reader reader)
    : name_(std::move(name)), reader_(std::move(reader)), buffer_(kChunk + JsonParser::kPadding) {}

ByteSource ByteSource::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  gzFile opened = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe");
  if (opened == nullptr) fail_to_read(name);
  const std::shared_ptr<gzFile_s> file(opened, gzclose);
  return {name, [file, name](char* into, std::size_t size) {
            const int count = gzread(file.get(), into, static_cast<unsigned>(size));
            int status = Z_OK;
            gzerror(file.get(), &status);
            if (status == Z_ERRNO) fail_to_read(name);
            if (count < 0 || status != Z_OK) {
              throw InputError(name + ": the gzip data is damaged or cut off. Save the file again.");
            }
            return static_cast<std::size_t>(count);
          }};
}

ByteSource ByteSource::of_text(std::string name, std::string text) {
  return {std::move(name),
          [text = std::move(text), at = std::size_t{0}](char* into, std::size_t size) mutable {
            const std::size_t count = text.copy(into, size, at);
            at += count;
            return count;
          }};
}

bool ByteSource::extend() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  std::size_t room = buffer_.size() - JsonParser::kPadding;
  if (end_ > room / 2) {
    room *= 2;
    if (room > kLargestWindow) {
      throw InputError(name_ + ": one value is longer than 64 MiB. Check that this is a cluster dump.");
    }
    buffer_.resize(room + JsonParser::kPadding);
  }
  const std::size_t count = reader_(buffer_.data() + end_, room - end_);
  end_ += count;
  return count > 0;
}

}  // namespace evenkeel::io
