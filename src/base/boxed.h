#pragma once

#include <memory>
#include <utility>

/// An optional value for large members that most objects lack.
namespace evenkeel {

/// Copies and compares as std::optional does, but takes only a pointer's room while it is empty.
template <typename Value>
class Boxed {
 public:
  Boxed() = default;
  Boxed(const Boxed& other) : value_(other ? std::make_unique<Value>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_ = std::move(other.value_);
    return *this;
  }
  ~Boxed() = default;

  Value& emplace(Value value = {}) { return *(value_ = std::make_unique<Value>(std::move(value))); }

  /// Returns null if there is no value.
  [[nodiscard]] const Value* get() const { return value_.get(); }
  explicit operator bool() const { return value_ != nullptr; }
  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }
  bool operator==(const Boxed& other) const { return *this && other ? **this == *other : !*this == !other; }

 private:
  std::unique_ptr<Value> value_;
};

}  // namespace evenkeel
