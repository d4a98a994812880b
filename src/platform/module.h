#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/catalogue.h"
#include "config/suggestion.h"
#include "io/chatter.h"
#include "io/documents.h"
#include "model/new_workload.h"
#include "model/policy.h"
#include "platform/platform.h"

/// A PlatformModule is all that the rest of the program knows of a platform: its flags, what it can do, and
/// how to reach a cluster or read a dump. Only platforms/registry.cpp names the modules.
namespace evenkeel::platform {

/// An environment variable that a module reads.
struct Variable {
  std::string_view name;
  /// For the manual.
  std::string_view meaning;
  /// The programs that evenkeel runs do not inherit it.
  bool is_secret = false;
};

/// A platform's dumps.
struct DumpKind {
  /// One item of a dump, with its article: "a Kubernetes object".
  std::string_view item;
  /// The command that saves a dump.
  std::string_view command;
  /// What to do about an error in one.
  std::string_view remedy;
  /// What that command prints besides.
  io::Chatter chatter;
  /// What a dump can be used for.
  std::vector<config::Feature> features;
};

/// The facts about a platform that are known without reaching it.
struct Description {
  /// As it stands before "cluster" in a message: "Proxmox VE".
  std::string_view name;
  std::vector<config::Feature> features;
  /// Features that it lacks, but that do no harm to ask for. They get a warning where others get an error.
  std::vector<config::Feature> moot_features;
  /// It is used when no setting names a cluster.
  bool is_default = false;
  /// Its cluster is made up, so nothing may be run or sent on its behalf.
  bool is_simulated = false;
  /// Its StateStore is in the state folder, so only runs that share that folder see each other's notes.
  bool keeps_state_locally = false;
  std::vector<Variable> variables;
  /// Unset if it has no dumps.
  std::optional<DumpKind> dumps;
  /// The node labels that commonly name a pool of like nodes, the most telling one first.
  std::vector<std::string_view> pool_labels;
  /// A workload's name is its namespace, a slash and its own name.
  bool has_namespaces = false;
};

enum class Sampling : std::uint8_t {
  /// Measured usage is averaged as the settings say.
  kAveraged,
  /// One sample is enough.
  kOnce,
  /// Usage is not measured, whatever the settings say.
  kNone,
};

/// What a command asks of a cluster, from the options that all platforms share. Times are in seconds.
struct Request {
  Policy policy;
  /// If set, observations include it as a waiting workload.
  std::optional<NewWorkload> new_workload;
  Manifests manifests;
  double timeout = 60;
  /// How far measured usage looks back.
  double window = 3600;
  std::optional<double> settle;
  /// The node that hosts evenkeel.
  std::string own_node;
  Sampling sampling = Sampling::kAveraged;
  /// The daemon is asking.
  bool unattended = false;
  /// The cluster will be observed again and again, so it is worth watching.
  bool repeated = false;
  /// Whether the module's sections of the configuration shape the observation. A snapshot leaves them out.
  bool with_sections = true;
};

/// Collects the items of one platform's dumps.
class DumpReader {
 public:
  DumpReader() = default;
  DumpReader(const DumpReader&) = delete;
  DumpReader& operator=(const DumpReader&) = delete;
  virtual ~DumpReader() = default;

  /// Whether an object is from this platform.
  [[nodiscard]] virtual bool recognises(io::Json object) const = 0;
  /// Takes an object that it recognises. Throws InputError without a place, which the caller adds.
  virtual void add(const io::Piece& piece, io::Json object) = 0;
  /// Returns the cluster after the last item. Throws InputError if the items do not fit together.
  [[nodiscard]] virtual Cluster finish() = 0;
};

/// Work that goes on beside the daemon for as long as this object lives.
class Sidecar {
 public:
  Sidecar() = default;
  Sidecar(const Sidecar&) = delete;
  Sidecar& operator=(const Sidecar&) = delete;
  virtual ~Sidecar() = default;
};

/// The default platform has found no cluster. The caller adds the ways to name one.
class NoCluster : public PolicyError {
 public:
  using PolicyError::PolicyError;
};

/// A module owns the options that its settings store into. What it returns keeps its own copy of them.
class PlatformModule {
 public:
  PlatformModule() = default;
  PlatformModule(const PlatformModule&) = delete;
  PlatformModule& operator=(const PlatformModule&) = delete;
  virtual ~PlatformModule() = default;

  [[nodiscard]] virtual Description describe() const = 0;
  /// Returns its flags, keys and importers, which store into this module. The module is selected when one of
  /// its settings with a Traits::source is set.
  [[nodiscard]] virtual config::Catalogue catalogue() = 0;
  /// Returns the cluster that its settings name, without sending a request. Throws PolicyError or InputError.
  [[nodiscard]] virtual std::unique_ptr<Platform> connect(const Request& request,
                                                          const Environment& environment) const = 0;

  /// Returns a reader for one set of dumps, or null if Description::dumps is unset.
  [[nodiscard]] virtual std::unique_ptr<DumpReader> dump_reader(const Request& /*request*/) const {
    return nullptr;
  }
  /// Returns what `init` should say about the module's own settings for one of its clusters. If that is live,
  /// it may be asked more, but not changed.
  [[nodiscard]] virtual std::vector<config::Suggestion> suggestions(const Cluster& /*cluster*/,
                                                                    const Request& /*request*/,
                                                                    bool /*is_live*/) const {
    return {};
  }
  /// Returns why its settings allow plans but no moves or evictions, or an empty text.
  [[nodiscard]] virtual std::string objection_to_moving() const { return {}; }
  /// Returns a function that says why this copy of the daemon must stand by for now, or null if it never
  /// must.
  [[nodiscard]] virtual std::function<std::string()> standby_check(const Request& /*request*/) const {
    return nullptr;
  }
  /// Starts what its settings ask to be served beside the daemon, or returns null. Later errors go to
  /// `complain`, from any thread.
  [[nodiscard]] virtual std::unique_ptr<Sidecar> start_sidecar(const Say& /*complain*/) const {
    return nullptr;
  }
};

using Modules = std::vector<std::unique_ptr<PlatformModule>>;
/// Returns every platform's module with its options at their defaults.
using Registry = std::function<Modules()>;

}  // namespace evenkeel::platform
