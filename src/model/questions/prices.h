#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

/// What nodes cost: a catalogue of machine types, prices from the configuration, and the bill for a
/// placement.
namespace evenkeel {

class PlanningContext;

/// A node finds its row of a catalogue by the first label. The second tells which programs it can run.
inline constexpr std::string_view kTypeLabel = "node.kubernetes.io/instance-type";
inline constexpr std::string_view kArchitectureLabel = "kubernetes.io/arch";

struct MachineType {
  /// A cell is a resource if the cluster has one of that name, and otherwise a label.
  struct Cell {
    std::string column;
    std::string text;
    /// This is unset if the text is no quantity.
    std::optional<Amount> amount;
  };

  std::string name;
  /// The file and the line, for messages.
  std::string place;
  Money price = 0;
  std::vector<Cell> cells;
};

using Catalog = std::vector<MachineType>;

/// The hourly price of the nodes that the selector selects and, if there are patterns, one of them matches.
struct NodePrice {
  std::vector<std::string> patterns;
  Selector selector;
  Money price = 0;

  bool operator==(const NodePrice&) const = default;
};

struct Prices {
  /// The first that applies to a node holds, and takes precedence over the catalogue.
  std::vector<NodePrice> nodes;
  std::shared_ptr<const Catalog> catalog;

  bool operator==(const Prices&) const = default;
};

/// Sets Node::price wherever `prices` has one.
void attach_prices(const Prices& prices, Cluster& cluster);

/// Finds a type by its name in any letter case, or returns null.
[[nodiscard]] const MachineType* find_type(const Catalog& catalog, std::string_view name);

/// The hourly price of some nodes.
struct Bill {
  /// The sum over those that have a price.
  Money priced = 0;
  std::vector<NodeId> unpriced;

  /// There is no total if a node has no price, since none may be counted as free.
  [[nodiscard]] std::optional<Money> total() const {
    return unpriced.empty() ? std::optional(priced) : std::nullopt;
  }
};

[[nodiscard]] bool has_prices(const Cluster& cluster);
/// The bill for the selected nodes that are in use while the workloads are at `positions`.
[[nodiscard]] Bill bill_for(const PlanningContext& context, const Positions& positions);

/// An hour's price with two to four decimals: "22.27" or "0.0255".
[[nodiscard]] std::string hourly_text(Money price);
/// The price of 730 such hours, in whole units: "16,259".
[[nodiscard]] std::string monthly_text(Money price);

}  // namespace evenkeel
