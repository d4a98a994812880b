#include "io/byte_source.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "base/error.h"
#include "io/decoding.h"
#include "io/json/json.h"
#include "io/limits.h"
#include "io/os/descriptor.h"
#include "io/os/inputs.h"

namespace evenkeel::io {
namespace {

// Small enough to stay in the processor's cache between splitting and parsing.
constexpr std::size_t kChunk = std::size_t{256} * 1024;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw InputError(fmt::format("{}: cannot read it: {}. Check the path and its permissions.", name,
                               std::generic_category().message(errno)));
}

void require_modest(const std::string& name, std::size_t bytes) {
  if (bytes <= kLargestInput) return;
  throw InputError(
      fmt::format("{}: it is larger than the limit of {} GiB. Check that this is the right file.", name,
                  kLargestInput >> 30));
}

}  // namespace

ByteSource::ByteSource(std::string name, Reader reader)
    : name_(std::move(name)), reader_(std::move(reader)), buffer_(kChunk + JsonParser::kPadding) {}

ByteSource ByteSource::open(const std::string& path) {
  const std::string name = path == "-" ? "standard input" : path;
  const auto file = std::make_shared<Descriptor>(path == "-" ? dup(STDIN_FILENO)
                                                             : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file->number() < 0 || fstat(file->number(), &status) != 0) fail_to_read(name);
  require_modest(name, static_cast<std::size_t>(status.st_size));
  note_input(file->number());
  // A terminal would wait for a second end of input.
  return decoded({name, [file, name, ended = false](char* into, std::size_t size) mutable {
                    ssize_t count = 0;
                    while (!ended && (count = read(file->number(), into, size)) < 0) {
                      if (errno != EINTR) fail_to_read(name);
                    }
                    ended = count == 0;
                    return static_cast<std::size_t>(count);
                  }});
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
  if (end_ - begin_ >= kLargestValue) {
    throw InputError(
        fmt::format("{}: one value is longer than the limit of {} MiB. Check that this is the right file.",
                    name_, kLargestValue / kMebibyte));
  }
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  std::size_t room = buffer_.size() - JsonParser::kPadding;
  if (end_ > room / 2 && room < kLargestValue) {
    room *= 2;
    buffer_.resize(room + JsonParser::kPadding);
  }
  const std::size_t count = reader_(buffer_.data() + end_, room - end_);
  end_ += count;
  require_modest(name_, total_ += count);
  return count > 0;
}

std::string_view ByteSource::peek(std::size_t count) {
  while (window().size() < count && extend()) {
  }
  return window().substr(0, count);
}

}  // namespace evenkeel::io
