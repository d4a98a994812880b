// A batch system that src/ knows nothing of. It shows that a new platform needs only its own folder and a
// line in the registry.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "cli/app.h"
#include "io/os/files.h"
#include "platforms/batch/system.h"
#include "platforms/registry.h"

namespace evenkeel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Toy final : public batch::BatchSystem {
 public:
  explicit Toy(batch::BatchState& state) : state_(&state) {}

  batch::BatchState read() override { return *state_; }
  void drain(const std::string& node, const std::string& reason) override {
    state_->nodes.at(node).drain = batch::Drain{.reason = reason};
  }
  void resume(const std::string& node) override { state_->nodes.at(node).drain.reset(); }

 private:
  batch::BatchState* state_;
};

class ToyPlatform : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    state.nodes["busy"] = {.cpus = 4, .memory = 1 << 30, .cpus_in_use = 4, .is_busy = true};
    state.nodes["idle"] = {.cpus = 4, .memory = 1 << 30};
    state.running = {{"1", {"busy"}}};
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Runs the whole program, and returns all that it prints.
  std::string evenkeel(std::vector<std::string> words, int status = 0) {
    words.insert(words.begin(), "evenkeel");
    words.insert(words.end(), {"--state-dir", folder});
    std::vector<const char*> pointers;
    std::ranges::transform(words, std::back_inserter(pointers), &std::string::c_str);
    ::testing::internal::CaptureStdout();
    ::testing::internal::CaptureStderr();
    const int ended_with = cli::run(static_cast<int>(pointers.size()), pointers.data(), [this] {
      platform::Modules modules = platforms::all_modules();
      modules.push_back(
          batch::module_for({"Toy", "toy"}, "The toy cluster",
                            [this](const auto&, const auto&) { return std::make_unique<Toy>(state); }));
      return modules;
    });
    std::string printed = ::testing::internal::GetCapturedStdout();
    printed += ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(ended_with, status) << printed;
    return printed;
  }

  std::string apply_pool(const std::string& keys) {
    const std::string file = folder + "/pools.yaml";
    io::write_file(file, "format: evenkeel.config/1\ntoy: true\npools: [{name: all, " + keys + "}]");
    return evenkeel({"apply", "-c", file, "--auto-approve"});
  }

  batch::BatchState state{.name = "nursery"};
  std::string folder = ::testing::TempDir() + "toy-XXXXXX";
};

TEST_F(ToyPlatform, GetsItsFlagDoctorAndPlan) {
  EXPECT_THAT(evenkeel({"plan", "--help"}), HasSubstr("The toy cluster"));
  EXPECT_THAT(evenkeel({"doctor", "--toy"}), HasSubstr("nursery has 2 nodes"));
  EXPECT_THAT(evenkeel({"plan", "--toy", "--drain", "idle", "-o", "json"}), HasSubstr(R"("kind": "close")"));
}

TEST_F(ToyPlatform, IsPolicedLikeAnyOther) {
  EXPECT_THAT(evenkeel({"plan", "--toy", "--slurm"}, 1),
              HasSubstr("--slurm, --gridengine, the key batch, --toy and"));
  EXPECT_THAT(evenkeel({"doctor", "--toy", "--steer", "gate"}), HasSubstr("and this is Toy"));
}

TEST_F(ToyPlatform, HasItsIdleNodeClosedAndOpenedByAPool) {
  apply_pool("keep-closed: 1");
  EXPECT_EQ(state.nodes["idle"].purpose(), kForSpare);
  EXPECT_FALSE(state.nodes["busy"].drain);
  state.pending = {{.id = "2", .components = {{{.per_node = {.cpus = 4}}}}}};
  apply_pool("max: 2");
  EXPECT_FALSE(state.nodes["idle"].drain);
}

TEST_F(ToyPlatform, KeepsADrainThatSomeoneElseMade) {
  state.nodes["idle"].drain = batch::Drain{.reason = "bad fan"};
  state.pending = {{.id = "2", .components = {{{.per_node = {.cpus = 4}}}}}};
  EXPECT_THAT(apply_pool("max: 2"), Not(HasSubstr("open idle")));
  EXPECT_EQ(state.nodes["idle"].drain.value_or(batch::Drain{}).reason, "bad fan");
}

}  // namespace
}  // namespace evenkeel::testing
