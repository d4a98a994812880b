#include "platforms/commanded/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <memory>
#include <set>

#include "base/text.h"
#include "config/config.h"
#include "io/json/json.h"
#include "model/policy.h"

namespace evenkeel::commanded {
namespace {

using io::Json;

constexpr std::int64_t kMostCpus = std::int64_t{1} << 30;

void require_keys(Json object, std::initializer_list<std::string_view> known) {
  if (!object.present()) return;
  for (const Json member : object.members()) {
    if (std::ranges::find(known, member.key()) == known.end())
      member.fail(config::unknown_key(member.key(), {known.begin(), known.end()}));
  }
}

std::int64_t count_or(Json value, std::int64_t fallback, std::int64_t low, std::int64_t high) {
  return value.present() ? value.integer_within(low, high) : fallback;
}

batch::Amounts amounts_in(Json object, Amount cpus) {
  batch::Amounts amounts{count_or(object["cpus"], cpus, 0, kMostCpus),
                         count_or(object["memory"], 0, 0, kLargestAmount)};
  for (const Json resource : object["resources"].members()) {
    if (resource.key() == "cpu" || resource.key() == "memory")
      resource.fail("give it as cpus or memory, outside resources");
    amounts.resources[std::string(resource.key())] = resource.integer_within(0, kLargestAmount);
  }
  return amounts;
}

batch::BatchNode node_in(Json json) {
  require_keys(json, {"name", "cpus", "memory", "resources", "labels", "up", "busy", "used", "closed",
                      "boot_id", "idle_since", "keep_on"});
  require_keys(json["used"], {"cpus", "memory", "resources"});
  static_cast<void>(json.required("cpus"));
  batch::Amounts size = amounts_in(json, 0);
  const bool is_busy = json.required("busy").flag();
  // A busy node that does not say how busy is taken to be full.
  batch::Amounts used = amounts_in(json["used"], is_busy ? size.cpus : 0);
  batch::BatchNode node{.cpus = size.cpus,
                        .memory = size.memory,
                        .resources = std::move(size.resources),
                        .cpus_in_use = used.cpus,
                        .memory_in_use = used.memory,
                        .resources_in_use = std::move(used.resources),
                        .is_busy = is_busy || used.cpus > 0,
                        .responds = json.required("up").flag(),
                        .boot_id = json["boot_id"].string(),
                        .vital = json["keep_on"].string()};
  if (!node.responds) node.power = Power::kUnknown;
  if (json["idle_since"].present()) node.last_busy = json["idle_since"].integer_within(0, kAnyCount);
  if (json["closed"].present()) node.drain = batch::Drain{"closed", json["closed"].string()};
  for (const Json label : json["labels"].members()) node.labels.emplace_back(label.key(), label.text());
  std::ranges::sort(node.labels);
  return node;
}

class ListingReader {
 public:
  batch::BatchState run(Json root) {
    const Json format = root.required("format");
    if (format.text() != kListingFormat)
      format.fail(fmt::format("this evenkeel reads {}, and not {}", kListingFormat, format.text()));
    require_keys(root, {"format", "name", "nodes", "jobs"});
    state_.name = root.required("name").string();
    for (const Json node : root.required("nodes").elements()) add_node(node);
    if (state_.nodes.empty()) root["nodes"].fail("it lists no node");
    state_.knows_idle_times = std::ranges::all_of(state_.nodes, [](const auto& entry) {
      return entry.second.last_busy || entry.second.is_busy || !entry.second.responds;
    });
    for (const Json job : root.required("jobs").elements()) add_job(job);
    return std::move(state_);
  }

 private:
  void add_node(Json json) {
    const std::string name = json.required("name").string();
    // The name becomes an argument of other commands.
    if (name.starts_with('-') || name.find_first_of(" \t\r\n,") != std::string::npos)
      json["name"].fail("a node's name cannot start with a dash, or hold a blank or a comma");
    const auto [node, fresh] = state_.nodes.emplace(name, node_in(json));
    if (!fresh) json["name"].fail("two nodes have this name");
    (*labels_)[name] = node->second.labels;
  }

  [[nodiscard]] std::vector<std::string> nodes_in(Json list) const {
    std::vector<std::string> names;
    for (const Json name : list.elements()) {
      if (!state_.nodes.contains(name.string())) name.fail(fmt::format("no node is called {}", name.text()));
      names.push_back(name.string());
    }
    return names;
  }

  [[nodiscard]] batch::Shape shape_in(Json json) const {
    require_keys(json, {"tasks", "cpus", "memory", "resources", "tasks_per_node", "min_nodes", "max_nodes",
                        "exclusive", "selector", "only_on"});
    const std::int64_t tasks = count_or(json["tasks"], 1, 1, kMostCpus);
    batch::Shape shape{
        .least_nodes = count_or(json["min_nodes"], 1, 1, tasks),
        .tasks = {{amounts_in(json, 1), tasks, count_or(json["tasks_per_node"], 1, 1, kMostPerNode),
                   count_or(json["tasks_per_node"], kAnyCount, 1, kMostPerNode)}},
        .exclusive = json["exclusive"].flag()};
    shape.most_nodes = count_or(json["max_nodes"], tasks, shape.least_nodes, kMostCpus);
    if (const std::string text = json["selector"].string(); !text.empty()) {
      try {
        shape.constraints.push_back({"selector " + text, [labels = labels_, selector = parse_selector(text)](
                                                             const std::string& node) {
                                       return selects(selector, labels->at(node));
                                     }});
      } catch (const PolicyError& error) {
        json["selector"].fail(error.what());
      }
    }
    if (json["only_on"].present()) {
      const std::vector<std::string> names = nodes_in(json["only_on"]);
      shape.constraints.push_back({"need for one of " + join(names, ","),
                                   [listed = std::set(names.begin(), names.end())](const std::string& node) {
                                     return listed.contains(node);
                                   }});
    }
    return shape;
  }

  void add_job(Json json) {
    require_keys(json, {"id", "state", "nodes", "reason", "copies", "parts"});
    const std::string id = json.required("id").string();
    if (!ids_.insert(id).second) json["id"].fail("two jobs have this id");
    const std::string_view state = json.required("state").text();
    if (state == "running") {
      state_.running.push_back({id, nodes_in(json.required("nodes"))});
      for (const std::string& node : state_.running.back().nodes) state_.nodes.at(node).is_busy = true;
      return;
    }
    if (state != "waiting" && state != "held") json["state"].fail("give running, waiting or held");
    batch::PendingJob job{.id = id, .copies = count_or(json["copies"], 1, 1, kAnyCount)};
    if (state == "held")
      job.hold = json["reason"].text().empty() ? "it is held" : "it is held for " + json["reason"].string();
    for (const Json part : json["parts"].elements()) job.components.push_back({shape_in(part)});
    if (job.components.empty()) job.components = {{shape_in({})}};
    state_.pending.push_back(std::move(job));
  }

  batch::BatchState state_;
  std::shared_ptr<std::map<std::string, Labels>> labels_ = std::make_shared<std::map<std::string, Labels>>();
  std::set<std::string> ids_;
};

}  // namespace

batch::BatchState parse_listing(std::string_view text) {
  // Scripts on Windows, and some editors, put a byte order mark first.
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  io::JsonParser parser;
  return ListingReader().run(parser.parse(text));
}

}  // namespace evenkeel::commanded
