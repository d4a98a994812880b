#include "platform/operation.h"

#include <utility>

namespace evenkeel::platform {
namespace {

class Call final : public Operation {
 public:
  explicit Call(std::function<Progress()> call) : call_(std::move(call)) {}

  Progress poll(double /*now*/) override {
    tried_ = true;
    return call_();
  }
  Progress abandon() override { return {tried_ ? Outcome::kInterrupted : Outcome::kCancelled}; }

 private:
  std::function<Progress()> call_;
  bool tried_ = false;
};

}  // namespace

std::unique_ptr<Operation> at_once(std::function<Progress()> call) {
  return std::make_unique<Call>(std::move(call));
}

}  // namespace evenkeel::platform
