#pragma once

#include <unistd.h>

/// Closes a file descriptor on every way out of a block, including an exception.
namespace evenkeel::io {

/// Owns a file descriptor, or a negative number for none.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

}  // namespace evenkeel::io
