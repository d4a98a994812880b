#include "formats/json_answers.h"

#include "formats/json_parts.h"
#include "formats/json_writing.h"
#include "model/words.h"

namespace evenkeel::formats {

std::string fit_json(const PlanningContext& context, const Headroom& headroom) {
  OrderedJson json = opening("evenkeel.fit/1", context);
  json["subject"] = headroom.subject;
  json["now"] = headroom.now;
  json["after_moves"] = headroom.after_moves;
  json["actions"] = actions_json(context.cluster(), headroom.actions);
  json["limited_by"] = refusals_json(context.cluster(), {.refusals = headroom.limited_by});
  return text_of(json);
}

std::string size_json(const PlanningContext& context, const FleetAnswer& fleet) {
  const Cluster& cluster = context.cluster();
  const Bill today = bill_for(context, positions_of(cluster));
  OrderedJson json = opening("evenkeel.size/1", context);
  json["price_before"] = money_json(today.total());
  json["price"] = money_json(fleet.price);
  json["lowest_price"] = money_json(fleet.lowest_price);
  json["nodes_before"] = count_in_use(context, positions_of(cluster));
  json["fewest_nodes"] = or_null(fleet.fewest_nodes);
  json["unpriced_nodes"] = names_of(cluster, today.unpriced);
  for (const std::string& note : fleet.notes) json["notes"].push_back(note);
  json["nodes"] = list_of(fleet.nodes, [&](const FleetNode& own) {
    OrderedJson labels = OrderedJson::object();
    for (const auto& [key, value] : own.node.labels) labels[key] = value;
    return OrderedJson{{"name", own.node.name},
                       {"type", own.type},
                       {"price", money_json(own.node.price)},
                       {"like", cluster.nodes[own.model].name},
                       {"labels", labels},
                       {"load",
                        {{"cpu", static_cast<double>(own.load.front()) / kPoint},
                         {"memory", static_cast<double>(own.load.back()) / kPoint}}},
                       {"workloads", workload_names(cluster, own.workloads)}};
  });
  json["unplaced"] = list_of(fleet.unplaced, [&](const Fate& fate) {
    return OrderedJson{{"workload", cluster.workloads[fate.workload].name}, {"reason", fate.reason}};
  });
  return text_of(json);
}

}  // namespace evenkeel::formats
