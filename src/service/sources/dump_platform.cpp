// Lets the daemon show dumps as if they were a cluster that never changes.
#include <utility>

#include "service/sources/connection.h"
#include "service/sources/dumps.h"

namespace evenkeel::service {
namespace {

class DumpPlatform final : public platform::Platform {
 public:
  explicit DumpPlatform(Cluster cluster) : cluster_(std::move(cluster)) {}

  [[nodiscard]] Cluster observe() override { return cluster_; }
  [[nodiscard]] std::string identity() override { return cluster_.identity; }
  [[nodiscard]] state::StateStore& state_store() override { return notes_; }
  [[nodiscard]] std::vector<Diagnosis> diagnose() override { return {}; }
  [[nodiscard]] std::string dry_run(const Step& /*step*/) override { return "a dump cannot be changed"; }
  [[nodiscard]] std::unique_ptr<platform::Actuator> acquire() override {
    throw InputError("a dump cannot be changed. Name a live cluster in place of -f.");
  }

 private:
  Cluster cluster_;
  state::MemoryStore notes_;
};

}  // namespace

Connection connect_to_dumps(const Configuration& configuration, platform::Host host) {
  Cluster cluster = read_dumps(configuration, configuration.request(), true, host.say);
  return {std::make_unique<DumpPlatform>(std::move(cluster)),
          {std::move(host), std::make_shared<io::SystemClock>()}};
}

}  // namespace evenkeel::service
