#include "model/energy.h"

#include <algorithm>
#include <map>

namespace evenkeel {

std::vector<NodeEnergy> energy_accounts(const std::vector<PowerChange>& changes, std::int64_t now) {
  std::map<std::pair<std::string, std::string>, std::vector<const PowerChange*>> by_node;
  for (const PowerChange& change : changes) by_node[{change.cluster, change.node}].push_back(&change);
  std::vector<NodeEnergy> accounts;
  for (const auto& [key, own] : by_node) {
    NodeEnergy& account = accounts.emplace_back(NodeEnergy{key.first, key.second});
    const PowerChange* idle = nullptr;
    for (std::size_t at = 0; at < own.size(); ++at) {
      const PowerChange& change = *own[at];
      const std::int64_t end = at + 1 < own.size() ? own[at + 1]->time : now;
      const double hours = static_cast<double>(std::max<std::int64_t>(0, end - change.time)) / 3600;
      account.hours.at(index(change.power)) += hours;
      if (change.power == Power::kBooting) ++account.boots;
      if (change.power == Power::kStopping) idle = &change;
      if (change.power != Power::kOff || idle == nullptr || idle->watts <= 0) continue;
      account.saved_kwh += hours * (idle->watts - change.watts) / 1000;
      const std::string source = idle->measured ? "measured" : "configured";
      account.watts_from = account.watts_from == "unknown" || account.watts_from == source ? source : "both";
    }
  }
  return accounts;
}

}  // namespace evenkeel
