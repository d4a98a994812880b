#pragma once

#include <cstdint>

#include "model/step.h"
#include "service/sources/source.h"

/// A Proposal is a plan with the cluster and the policy that it is for. Fresh, saved and hand-made plans all
/// become one, and only a proposal with an Approval can be executed.
namespace evenkeel::service {

enum class ProposalId : std::uint64_t {};

struct Proposal {
  Cluster cluster;
  Policy policy;
  Plan plan;

  /// Within one process, proposals have the same id if they take the same steps on the same cluster.
  [[nodiscard]] ProposalId id() const;
  /// It points into the proposal.
  [[nodiscard]] PlanningContext context() const { return {cluster, policy}; }
};

/// Plans for the source's cluster.
[[nodiscard]] Proposal propose(Source&& source, const Policy& policy, const Planner& planner);

/// Returns every reason for which the independent checker refuses the plan on this cluster.
[[nodiscard]] Problems validate(const Cluster& cluster, const Policy& policy, const Plan& plan);

enum class Approver : std::uint8_t {
  /// Someone has answered a question at the terminal.
  kPrompt,
  /// `--auto-approve`, or a command that itself names what is to be done.
  kCommandLine,
  /// The daemon, or a replay of it, under `--mode auto`.
  kAutoMode,
  /// Someone has approved the plan that the daemon held.
  kDecision,
};

/// Leave to execute one proposal, and no other.
struct Approval {
  Approver by = Approver::kCommandLine;
  ProposalId proposal{};
};

[[nodiscard]] inline Approval approval_of(const Proposal& proposal, Approver by) {
  return {by, proposal.id()};
}

}  // namespace evenkeel::service
