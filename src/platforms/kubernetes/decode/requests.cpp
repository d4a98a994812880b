#include <algorithm>

#include "platforms/kubernetes/decode/pod.h"
#include "platforms/kubernetes/decode/quantity.h"

namespace evenkeel::kubernetes {
namespace {

/// Exact quantities by resource name. The names point into the parsed pod.
class RequestSum {
 public:
  RequestSum() { entries_.reserve(4); }
  explicit RequestSum(io::Json quantities) : RequestSum() {
    for (const io::Json value : quantities.members()) at(value.key()) = read_quantity(value);
  }

  Nanos& at(std::string_view name) {
    const auto found = std::ranges::find(entries_, name, &Entry::first);
    return found != entries_.end() ? found->second : entries_.emplace_back(name, 0).second;
  }
  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::find(entries_, name, &Entry::first) != entries_.end();
  }
  void add(const RequestSum& other) {
    for (const auto& [name, quantity] : other.entries_) at(name) += quantity;
  }
  void raise_to(const RequestSum& other) {
    for (const auto& [name, quantity] : other.entries_) at(name) = std::max(at(name), quantity);
  }

  [[nodiscard]] Amounts rounded() const {
    Amounts amounts;
    amounts.reserve(entries_.size());
    for (const auto& [name, quantity] : entries_) {
      if (quantity > 0) amounts.emplace_back(name, to_amount(name, quantity));
    }
    std::ranges::sort(amounts);
    return amounts;
  }

 private:
  using Entry = std::pair<std::string_view, Nanos>;
  std::vector<Entry> entries_;
};

/// Returns a container's requests. As in the API server, a limit without a request counts as one.
RequestSum asked_by(io::Json container) {
  const io::Json resources = container["resources"];
  RequestSum asked(resources["requests"]);
  for (const io::Json limit : resources["limits"].members()) {
    if (!asked.has(limit.key())) asked.at(limit.key()) = read_quantity(limit);
  }
  return asked;
}

bool resize_is_infeasible(io::Json status) {
  for (const io::Json condition : status["conditions"].elements()) {
    if (condition["type"].text() == "PodResizePending") return condition["reason"].text() == "Infeasible";
  }
  return false;
}

/// While a resize is under way, a container holds the largest of its old and new sizes.
RequestSum held_by(io::Json container, io::Json pod_status, std::string_view statuses) {
  for (const io::Json status : pod_status[statuses].elements()) {
    const io::Json actual = status["resources"];
    if (!actual.present() || status["name"].text() != container["name"].text()) continue;
    RequestSum held(actual["requests"]);
    held.raise_to(RequestSum(status["allocatedResources"]));
    if (!resize_is_infeasible(pod_status)) held.raise_to(asked_by(container));
    return held;
  }
  return asked_by(container);
}

}  // namespace

Amounts decode_requests(const PodJson& pod) {
  RequestSum total;
  RequestSum startup_peak;
  for (const io::Json container : pod.spec["initContainers"].elements()) {
    if (container["restartPolicy"].text() == "Always") {
      total.add(held_by(container, pod.status, "initContainerStatuses"));
      continue;
    }
    RequestSum beside_earlier_sidecars = asked_by(container);
    beside_earlier_sidecars.add(total);
    startup_peak.raise_to(beside_earlier_sidecars);
  }
  for (const io::Json container : pod.spec.required("containers").elements()) {
    total.add(held_by(container, pod.status, "containerStatuses"));
  }
  total.raise_to(startup_peak);

  for (const io::Json request : pod.spec["resources"]["requests"].members()) {
    const std::string_view name = request.key();
    if (name == "cpu" || name == "memory" || name.starts_with("hugepages-")) {
      total.at(name) = read_quantity(request);
    }
  }
  for (const io::Json overhead : pod.spec["overhead"].members()) {
    total.at(overhead.key()) += read_quantity(overhead);
  }
  constexpr Nanos kOneSlot = 1'000'000'000;
  total.at("pods") = kOneSlot;
  return total.rounded();
}

}  // namespace evenkeel::kubernetes
