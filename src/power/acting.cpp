#include "power/powered.h"
#include "power/transitions.h"

namespace evenkeel::power {

class Powered::Acting final : public platform::Actuator {
 public:
  explicit Acting(Powered& powered) : powered_(powered), inner_(powered.inner_->acquire()) {
    powered_.journal_.emplace(powered_.setup_.state_folder);
  }
  ~Acting() override { powered_.journal_.reset(); }
  Acting(const Acting&) = delete;
  Acting& operator=(const Acting&) = delete;

  std::unique_ptr<platform::Operation> begin(const Step& step) override {
    if (auto operation = takes_a_workload(step.kind) ? nullptr : on_a_pool(step, false)) return operation;
    if (!is_about_power(step.kind)) return inner_->begin(step);
    return platform::at_once([] {
      return platform::Progress{Outcome::kFailed, "no pool of the configuration has a driver for that"};
    });
  }

  std::unique_ptr<platform::Operation> adopt(const Entry& entry) override {
    return is_about_power(entry.step.kind) ? on_a_pool(entry.step, true) : inner_->adopt(entry);
  }

  void require() override { inner_->require(); }
  void rest() override { inner_->rest(); }
  void tick() override { inner_->tick(); }
  std::vector<std::string> clean_up() override { return inner_->clean_up(); }
  void reboot(const std::string& node) override { inner_->reboot(node); }
  void welcome(const std::string& node) override { inner_->welcome(node); }
  std::string fall_back() override { return inner_->fall_back(); }

 private:
  std::unique_ptr<platform::Operation> on_a_pool(const Step& step, bool resumed) {
    if (step.kind == ActionKind::kGrow) {
      const PoolDrivers& drivers = powered_.setup_.drivers[step.node];
      if (drivers.grow.empty()) return nullptr;
      return transition({powered_,
                         *inner_,
                         step.node,
                         drivers,
                         nullptr,
                         {},
                         [this, pool = step.node] { return members_of(pool); }},
                        step, resumed);
    }
    const Known* known = powered_.known(step.node);
    if (known == nullptr || (is_about_power(step.kind) && !known->driver)) return nullptr;
    const auto log = [this, node = step.node](Power power, std::optional<double> watts) {
      powered_.log(node, power, watts);
    };
    return transition({powered_, *inner_, known->pool->name, *known->drivers, known->driver, log}, step,
                      resumed);
  }

  std::vector<std::string> members_of(const std::string& pool) {
    std::vector<std::string> names;
    for (const Node& node : powered_.observe().nodes) {
      const Known* known = powered_.know(node);
      if (known != nullptr && known->pool->name == pool && node.power == Power::kOn)
        names.push_back(node.name);
    }
    return names;
  }

  Powered& powered_;
  std::unique_ptr<platform::Actuator> inner_;
};

std::unique_ptr<platform::Actuator> Powered::acquire() { return std::make_unique<Acting>(*this); }

}  // namespace evenkeel::power
