#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "formats/fields.h"
#include "formats/job_request_json.h"
#include "formats/snapshot.h"

namespace evenkeel::formats {
namespace {

using io::Json;

/// A record may refer only to those before it.
template <typename Id, typename Value>
Id read_id(Json value, const Table<Id, Value>& table) {
  if (!value.present()) value.fail("a reference is null");
  return static_cast<Id>(value.integer_within(0, std::ssize(table) - 1));
}

Amount read_amount(Json value) { return value.integer_within(0, kLargestAmount); }

std::int32_t read_count(Json value, std::int32_t low, std::int32_t high = 1 << 30) {
  return static_cast<std::int32_t>(value.integer_within(low, high));
}

std::optional<Reading> read_reading(Json list, Amount lowest) {
  if (!list.present()) return std::nullopt;
  const auto values =
      read_list(list, [&](Json value) { return value.integer_within(lowest, kLargestAmount); });
  if (values.size() != 2) list.fail("must hold two numbers, for cpu and memory");
  return Reading{values[0], values[1]};
}

void require_size(Json json, std::string_view key, std::size_t size, std::size_t wanted) {
  if (size != wanted) json.fail(fmt::format("\"{}\" must have {} entries, not {}", key, wanted, size));
}

template <typename Id, typename Value>
std::string read_next_name(Json json, const Table<Id, Value>& table) {
  std::string name = json.required("name").string();
  if (!table.empty() && std::prev(table.end())->name >= name)
    json["name"].fail("is repeated or out of order");
  return name;
}

void read_cluster(Json json, Cluster& cluster) {
  cluster.name = json["name"].string();
  cluster.notes = read_strings(json["notes"]);
  cluster.work_moves = !json["work_moves"].present() || json["work_moves"].flag();
  cluster.knows_idle_times = json["knows_idle_times"].flag();
  if (json["spare_votes"].present()) cluster.spare_votes = json["spare_votes"].int32();
  if (json["failover_votes"].present()) cluster.failover_votes = json["failover_votes"].int32();
  for (const Json pool : json["incoming"].members())
    cluster.incoming.emplace(pool.key(), pool.integer_within(0, 10'000));
  cluster.identity = json["identity"].string();
  cluster.platform = json.required("platform").string();
  cluster.noun = json.required("noun").string();
  cluster.default_figure = read_enum<Figure>(json.required("default_usage"));
  cluster.gaps = read_strings(json["gaps"]);
}

void read_resource(Json json, Cluster& cluster) {
  cluster.resources.add({json.required("name").string(), read_enum<Unit>(json.required("unit")),
                         read_enum<Fit>(json.required("requests_fit")), json["measured_use_fits"].flag()});
}

Labels read_labels(Json json) {
  Labels labels;
  for (const Json label : json.members()) labels.emplace_back(label.key(), label.text());
  std::ranges::sort(labels);
  return labels;
}

void read_node(Json json, Cluster& cluster) {
  Node node{.name = read_next_name(json, cluster.nodes),
            .own_use = read_reading(json["own_use"], -kLargestAmount),
            .power = read_enum<Power>(json.required("power")),
            .manager = json["manager"].string(),
            .undisturbed = json["undisturbed"].string(),
            .permanent = json["permanent"].flag(),
            .aside = json["aside"].string(),
            .outside_spread = json["outside_spread"].flag(),
            .node_set = json["node_set"].string(),
            .vital = json["vital"].string(),
            .holds_data = json["holds_data"].string(),
            .votes = read_amount(json["votes"])};
  if (const Json own = json["vigil"]; own.present()) {
    node.power_info = {read_amount(own["idle"]), read_amount(own["in_state"]), read_amount(own["idle_watts"]),
                       own["disabled"].flag(),   own["not_to_stop"].string(),  own["not_to_wake"].string(),
                       own["notice"].string(),   own["failed_to_open"].flag()};
  }
  node.labels = read_labels(json["labels"]);
  if (const Json price = json["price_in_millionths"]; price.present())
    node.price = price.integer_within(1, kOneUnit * kOneUnit);
  for (const Json amount : json["capacity"].elements()) node.capacity.add(read_amount(amount));
  require_size(json, "capacity", node.capacity.size(), cluster.resources.size());
  if (const Json closure = json["closure"]; closure.present()) {
    node.closure =
        Closure{closure.required("reason").string(), closure["ours"].flag(), closure["drains"].flag()};
  }
  cluster.nodes.add(std::move(node));
}

void read_filter(Json json, Cluster& cluster) {
  Filter filter{read_enum<FilterKind>(json.required("kind")), json["words"].string()};
  for (const char mark : json["allowed"].text()) {
    if (mark != 'y' && mark != 'n') json["allowed"].fail("must consist of y and n");
    filter.allowed.add(mark == 'y');
  }
  require_size(json, "allowed", filter.allowed.size(), cluster.nodes.size());
  filter.holds_data = json["holds_data"].flag();
  if (json["selectors"].present()) {
    filter.selectors = read_list(json["selectors"], [](Json selector) {
      return read_list(selector, [](Json need) {
        return Requirement{need["key"].string(), read_enum<Match>(need.required("match")),
                           read_strings(need["values"])};
      });
    });
  }
  cluster.filters.add(std::move(filter));
}

void read_topology(Json json, Cluster& cluster) {
  Topology topology{json["name"].string()};
  for (const Json domain : json["domains"].elements()) topology.domain.add(read_count(domain, kNoDomain));
  require_size(json, "domains", topology.domain.size(), cluster.nodes.size());
  cluster.topologies.add(std::move(topology));
}

void read_rule(Json json, Cluster& cluster) {
  cluster.rules.add(
      {.kind = read_enum<RuleKind>(json.required("kind")),
       .words = json["words"].string(),
       .topology = read_id(json.required("topology"), cluster.topologies),
       .preference = read_count(json.required("preference"), 0, 100),
       .listed = json["listed"].flag(),
       .yields_when_crowded = json["yields_when_crowded"].flag(),
       .max_skew = read_count(json.required("max_skew"), 1, std::numeric_limits<std::int32_t>::max()),
       .min_domains = read_count(json.required("min_domains"), 1, std::numeric_limits<std::int32_t>::max()),
       .skips_closed_nodes = json["skips_closed_nodes"].flag()});
}

void read_budget(Json json, Cluster& cluster) {
  cluster.budgets.add({json["words"].string(), json.required("per_wave").int32()});
}

template <typename Values, typename Key>
void require_distinct(Json list, Values values, Key key) {
  std::ranges::sort(values, {}, key);
  if (std::ranges::adjacent_find(values, {}, key) != values.end()) list.fail("names one thing twice");
}

void read_profile(Json json, Cluster& cluster) {
  Profile profile{.labels = read_labels(json["labels"]),
                  .owner = json["owner"].string(),
                  .not_restarted = json["not_restarted"].string(),
                  .priority = json["priority"].int32(),
                  .per_node = json["per_node"].flag(),
                  .dormant = json["dormant"].flag(),
                  .keeps_identity = json["keeps_identity"].flag(),
                  .gang = json["gang"].flag(),
                  .needs_empty_node = json["needs_empty_node"].flag()};
  profile.requests = read_list(json["requests"], [&](Json request) {
    return Request{read_id(request.required("resource"), cluster.resources),
                   read_amount(request.required("amount"))};
  });
  const auto read_filter_id = [&](Json id) { return read_id(id, cluster.filters); };
  profile.filters = read_list(json["filters"], read_filter_id);
  if (const Json own = json["failover"]; own.present()) {
    profile.failover.emplace({own["unmanaged"].string(), own["needs_room"].flag(), own["examined"].flag(),
                              read_list(own["filters"], read_filter_id),
                              read_list(own["ranks"], read_filter_id)});
  }
  if (const Json own = json["shared_storage"]; own.present())
    profile.shared_storage.emplace({read_list(own["filters"], read_filter_id), own["single_node"].flag()});
  profile.preferences = read_list(json["preferences"], [&](Json wish) {
    return Preference{read_id(wish.required("filter"), cluster.filters),
                      read_count(wish.required("weight"), 1, 100)};
  });
  profile.memberships = read_list(json["memberships"], [&](Json member) {
    return Membership{read_id(member.required("rule"), cluster.rules), member["bound"].flag(),
                      member["counted"].flag()};
  });
  profile.budgets = read_list(json["budgets"], [&](Json id) { return read_id(id, cluster.budgets); });
  profile.protections = read_list(json["protections"], [](Json protection) {
    return Protection{read_enum<ProtectionKind>(protection.required("guard")), protection["words"].string()};
  });
  profile.job = read_job_request(json["job"], cluster);
  require_distinct(json["requests"], profile.requests, &Request::resource);
  require_distinct(json["memberships"], profile.memberships, &Membership::rule);
  require_distinct(json["budgets"], profile.budgets, std::identity{});
  cluster.profiles.add(std::move(profile));
}

void read_workload(Json json, Cluster& cluster) {
  Workload workload{.name = read_next_name(json, cluster.workloads),
                    .profile = read_id(json.required("profile"), cluster.profiles),
                    .measured = read_reading(json["measured"], 0),
                    .disk = read_amount(json["disk"])};
  if (const Json cost = json["move_cost"]; cost.present()) {
    workload.move_cost.emplace({read_amount(cost["memory_bytes"]), read_amount(cost["disk_bytes"]),
                                cost["seconds"].integer_within(0, kLongestMove),
                                cost["downtime_seconds"].integer_within(0, kLongestMove),
                                cost["is_guess"].flag()});
  }
  if (!json["alias"].is_blank()) cluster.aliases.emplace(workload.name, json["alias"].text());
  if (json["node"].present()) workload.node = read_id(json["node"], cluster.nodes);
  cluster.workloads.add(std::move(workload));
}

struct RecordType {
  std::string_view name;
  void (*read)(Json, Cluster&);
};

/// In the order in which they must come.
constexpr std::array kRecordTypes{
    RecordType{"cluster", read_cluster},   RecordType{"resource", read_resource},
    RecordType{"node", read_node},         RecordType{"filter", read_filter},
    RecordType{"topology", read_topology}, RecordType{"rule", read_rule},
    RecordType{"budget", read_budget},     RecordType{"profile", read_profile},
    RecordType{"workload", read_workload},
};

}  // namespace

void SnapshotReader::add(const io::Piece& piece, io::Json value) {
  // The format may follow the items. The envelope always has it.
  if (!piece.list_kind.empty() && piece.list_kind != kSnapshotFormat) {
    throw InputError(fmt::format("this snapshot is {}, which needs a newer evenkeel", piece.list_kind));
  }
  if (closed_) throw InputError("a second snapshot starts here, and snapshots cannot be merged");
  if (piece.role != io::Piece::Role::kItem) {
    close(value);
    return;
  }
  const Json name = value.required("record");
  const auto* type =
      std::ranges::find(kRecordTypes.begin() + stage_, kRecordTypes.end(), name.text(), &RecordType::name);
  if (type == kRecordTypes.end()) name.fail(fmt::format("\"{}\" is unknown or out of order", name.text()));
  stage_ = static_cast<std::size_t>(type - kRecordTypes.begin());
  type->read(value, cluster_);
  ++records_;
}

void SnapshotReader::close(io::Json envelope) {
  if (envelope["records"].integer(-1) != records_) {
    throw InputError(fmt::format("the snapshot is cut off or edited: \"records\" is not {}", records_));
  }
  if (cluster_.platform.empty() || cluster_.find_resource("cpu") != kCpu ||
      cluster_.find_resource("memory") != kMemory) {
    throw InputError("the snapshot must begin with its cluster, cpu and memory records");
  }
  closed_ = true;
}

}  // namespace evenkeel::formats
