#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "search/placement.h"

/// The ROADEF/EURO 2012 machine reassignment problem, stated for evenkeel's search so that its results can be
/// compared with the contest's best known ones.
namespace evenkeel::roadef {

using search::Amount;

struct Resource {
  bool transient = false;
  std::int64_t weight = 0;
};

struct Machine {
  std::uint32_t neighbourhood = 0;
  std::uint32_t location = 0;
  std::vector<Amount> capacity;
  std::vector<Amount> safety;
  std::vector<std::uint32_t> move_cost;
};

struct Service {
  std::int64_t spread = 0;
  std::vector<std::uint32_t> needs;
};

struct Process {
  std::uint32_t service = 0;
  std::vector<Amount> demand;
  std::int64_t move_cost = 0;
  search::Bin origin = 0;
};

struct Balance {
  std::size_t first = 0;
  std::size_t second = 0;
  std::int64_t target = 0;
  std::int64_t weight = 0;
};

struct Instance {
  std::vector<Resource> resources;
  std::vector<Machine> machines;
  std::vector<Service> services;
  std::vector<Process> processes;
  std::vector<Balance> balances;
  std::int64_t process_move_weight = 0;
  std::int64_t service_move_weight = 0;
  std::int64_t machine_move_weight = 0;
};

/// Throws std::runtime_error naming the file and the position of a bad number.
[[nodiscard]] Instance read_instance(const std::string& model_path, const std::string& assignment_path);

/// A resource is a dimension whose high mark is the safety capacity. A balance is one more
/// dimension, since its cost is a hinge on a weighted difference of two loads.
[[nodiscard]] search::Problem problem_of(const Instance& instance);
[[nodiscard]] search::Targets targets_of(const Instance& instance);
/// Returns the contest's rules and move costs. The instance must outlive them.
[[nodiscard]] search::Terms terms_of(const Instance& instance);

}  // namespace evenkeel::roadef
