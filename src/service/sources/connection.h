#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "service/configuration.h"
#include "state/journal.h"

/// A Connection is a live or simulated cluster with all that acting on it takes: its environment, its pace,
/// its journal, and the guards that the configuration sets.
namespace evenkeel::service {

struct Connection {
  std::unique_ptr<platform::Platform> platform;
  platform::Environment environment;
  platform::Pace pace;
  /// If set, the file that asks for a dry run. Nothing may then be executed.
  std::optional<std::string> dry_run_file;
  /// If set, why no workload may be moved or evicted: a filter is unknown, or a restriction was left empty.
  std::string objection_to_moving;
  /// Use journal(), which opens it.
  std::unique_ptr<state::Journal> open_journal;

  /// Creates the state folder and the journal if need be. Throws InputError.
  [[nodiscard]] state::Journal& journal();
  /// Each throws PolicyError if a guard forbids it. Execution calls both.
  void require_may_act(std::string_view command) const;
  void require_may_move() const;
};

/// The world as the chosen platform may use it. A simulated one gets a world that runs and sends nothing, and
/// that keeps a journal only in a state folder that was given for it.
[[nodiscard]] platform::Environment environment_for(const Configuration& configuration,
                                                    const platform::Request& request, platform::Host host);

/// Sends no request. Throws PolicyError if the options name dumps, or no cluster can be found.
[[nodiscard]] Connection connect(const Configuration& configuration, const platform::Request& request,
                                 platform::Host host);

/// Reads the dumps that the options name, once. The connection keeps no state, and nothing can act through
/// it.
[[nodiscard]] Connection connect_to_dumps(const Configuration& configuration, platform::Host host);

/// Throws PolicyError if a key that names the cluster was left empty, for a command that changes something.
void require_named_cluster(const Configuration& configuration);

/// The same two guards, for a command that wants to be refused before it connects, locks or asks.
void require_may_act(const Configuration& configuration, std::string_view command);
void require_may_move(const Configuration& configuration);

}  // namespace evenkeel::service
