#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

/// Typed indices into a cluster's tables, so that the id of a node cannot be used for a workload. An id holds
/// only for the observation that it came from.
namespace evenkeel {

enum class NodeId : std::uint32_t {};
enum class WorkloadId : std::uint32_t {};
enum class ProfileId : std::uint32_t {};
enum class ResourceId : std::uint32_t {};
enum class FilterId : std::uint32_t {};
enum class TopologyId : std::uint32_t {};
enum class RuleId : std::uint32_t {};
enum class BudgetId : std::uint32_t {};

template <typename Id>
[[nodiscard]] constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

/// A vector that only one kind of id can index.
template <typename Id, typename Value>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t size, const Value& value = Value{}) : values_(size, value) {}

  decltype(auto) operator[](Id id) { return values_[index(id)]; }
  decltype(auto) operator[](Id id) const { return values_[index(id)]; }

  Id add(Value value) {
    values_.push_back(std::move(value));
    return static_cast<Id>(values_.size() - 1);
  }
  void reserve(std::size_t size) { values_.reserve(size); }

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] auto ids() const {
    return std::views::transform(std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(size())),
                                 [](std::uint32_t i) { return static_cast<Id>(i); });
  }
  [[nodiscard]] auto begin() { return values_.begin(); }
  [[nodiscard]] auto end() { return values_.end(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

  bool operator==(const Table&) const = default;

 private:
  std::vector<Value> values_;
};

using NodeSet = Table<NodeId, bool>;

}  // namespace evenkeel
