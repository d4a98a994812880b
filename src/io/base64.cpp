#include "io/base64.h"

#include <openssl/evp.h>

#include <algorithm>

namespace evenkeel::io {
namespace {

unsigned char* raw(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string input(bytes);
  std::string text((input.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(raw(text), raw(input), static_cast<int>(input.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string input(text);
  std::erase_if(input, [](char symbol) { return static_cast<unsigned char>(symbol) <= ' '; });
  std::string bytes(input.size(), '\0');
  // The count includes a zero byte for each padding character.
  const auto count = EVP_DecodeBlock(raw(bytes), raw(input), static_cast<int>(input.size())) -
                     std::ranges::count(input, '=');
  if (count < 0) return std::nullopt;
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

}  // namespace evenkeel::io
