#include "io/os/command_runner.h"

#include <utility>

namespace evenkeel::io {
namespace {

class SystemCommands final : public CommandRunner {
 public:
  std::unique_ptr<Child> start(const Program& program) override { return std::make_unique<Process>(program); }
};

class SkippedChild final : public Child {
 public:
  std::optional<Exit> wait(double /*seconds*/) override { return Exit{}; }
  void let_go() override {}
  [[nodiscard]] std::string stamp() const override { return {}; }
};

class SkippedCommands final : public CommandRunner {
 public:
  explicit SkippedCommands(std::function<void(const Program&)> skipped) : skipped_(std::move(skipped)) {}

  std::unique_ptr<Child> start(const Program& program) override {
    skipped_(program);
    return std::make_unique<SkippedChild>();
  }

 private:
  std::function<void(const Program&)> skipped_;
};

}  // namespace

std::shared_ptr<CommandRunner> system_commands() { return std::make_shared<SystemCommands>(); }

std::shared_ptr<CommandRunner> skipped_commands(std::function<void(const Program&)> skipped) {
  return std::make_shared<SkippedCommands>(std::move(skipped));
}

}  // namespace evenkeel::io
