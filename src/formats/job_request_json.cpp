#include "formats/job_request_json.h"

#include <utility>

#include "formats/fields.h"

namespace evenkeel::formats {
namespace {

OrderedJson job_amounts_json(const std::vector<Request>& requests) {
  OrderedJson list = OrderedJson::array();
  for (const Request& request : requests)
    list.push_back({{"resource", request.resource}, {"amount", request.amount}});
  return list;
}

OrderedJson layout_json(const Layout& layout) {
  OrderedJson json{{"filters", layout.filters},
                   {"least_nodes", layout.least_nodes},
                   {"most_nodes", layout.most_nodes},
                   {"per_node", job_amounts_json(layout.per_node)},
                   {"exclusive", layout.exclusive}};
  for (const Quota& quota : layout.quotas)
    json["quotas"].push_back({{"filter", quota.filter}, {"nodes", quota.nodes}});
  for (const Portion& portion : layout.portions) {
    json["portions"].push_back({{"each", job_amounts_json(portion.each)},
                                {"count", portion.count},
                                {"least_per_node", portion.least_per_node},
                                {"most_per_node", portion.most_per_node}});
  }
  return json;
}

class JobRequestReader {
 public:
  explicit JobRequestReader(const Cluster& cluster) : cluster_(&cluster) {}

  [[nodiscard]] Layout layout(io::Json json) const {
    const auto quota = [&](io::Json own) {
      return Quota{filter(own.required("filter")), count(own, "nodes")};
    };
    const auto portion = [&](io::Json own) {
      return Portion{amounts(own["each"]), count(own, "count"),
                     own.required("least_per_node").integer_within(1, kMostPerNode),
                     count(own, "most_per_node")};
    };
    return {.filters = read_list(json["filters"], [&](io::Json id) { return filter(id); }),
            .quotas = read_list(json["quotas"], quota),
            .least_nodes = count(json, "least_nodes"),
            .most_nodes = count(json, "most_nodes"),
            .per_node = amounts(json["per_node"]),
            .portions = read_list(json["portions"], portion),
            .exclusive = json["exclusive"].flag()};
  }

 private:
  static std::int64_t count(io::Json json, std::string_view key) {
    return json.required(key).integer_within(1, kAnyCount);
  }

  [[nodiscard]] FilterId filter(io::Json id) const {
    if (!id.present()) id.fail("a reference is null");
    return static_cast<FilterId>(id.integer_within(0, std::ssize(cluster_->filters) - 1));
  }

  [[nodiscard]] std::vector<Request> amounts(io::Json list) const {
    return read_list(list, [&](io::Json own) {
      const std::int64_t last = std::ssize(cluster_->resources) - 1;
      return Request{static_cast<ResourceId>(own.required("resource").integer_within(0, last)),
                     own.required("amount").integer_within(0, kLargestAmount)};
    });
  }

  const Cluster* cluster_;
};

}  // namespace

OrderedJson job_request_json(const JobRequest& job) {
  OrderedJson json{{"copies", job.copies}, {"notice", job.notice}};
  for (const Component& component : job.components) {
    OrderedJson layouts = OrderedJson::array();
    for (const Layout& layout : component) layouts.push_back(layout_json(layout));
    json["components"].push_back(std::move(layouts));
  }
  return json;
}

JobRequest read_job_request(io::Json json, const Cluster& cluster) {
  if (!json.present()) return {};
  const JobRequestReader reader(cluster);
  const auto component = [&](io::Json layouts) {
    return read_list(layouts, [&](io::Json own) { return reader.layout(own); });
  };
  return {read_list(json["components"], component), json.required("copies").integer_within(1, kMostCopies),
          json["notice"].string()};
}

}  // namespace evenkeel::formats
