#pragma once

#include <functional>
#include <memory>
#include <string>

#include "platforms/proxmox/ha/cluster_lock.h"
#include "state/state_store.h"

/// Where the notes on a Proxmox VE cluster are kept. On one of that cluster's own nodes they are in the
/// cluster file system, so that every node sees the same closures, pause and power states. Anywhere else they
/// are in the journal.
namespace evenkeel::proxmox {

/// Returns the identity of the cluster whose file system is at `root`, or an empty text if there is none that
/// this user may write to.
[[nodiscard]] std::string identity_at(const std::string& root);

class ClusterStore final : public state::StateStore {
 public:
  struct Setup {
    /// Where the cluster file system is mounted.
    std::string root;
    std::string state_folder;
    /// The cluster is known to be this node's own, without asking the API.
    bool is_local = false;
    /// Even reading hands the journal's notes over to the cluster. Otherwise only writing does.
    bool hands_over_on_reading = false;
  };

  ClusterStore(Setup setup, std::function<std::string()> identity);

  /// Notes that are still in the journal count too, unless the cluster has one on the same subject.
  [[nodiscard]] state::Notes read(std::string_view topic) override;
  void post(std::string_view topic, const state::Notes& changes) override;
  [[nodiscard]] bool post_offline(std::string_view topic, const state::Notes& notes) override;
  /// Throws Outage if the notes were in the cluster file system, and that is not mounted now.
  [[nodiscard]] bool is_shared() override;

  /// Takes the lock against runs on other nodes, or returns null if the notes are not shared.
  [[nodiscard]] std::unique_ptr<ClusterLock> lock();

 private:
  [[nodiscard]] std::string identity();
  [[nodiscard]] std::string path_of(std::string_view topic) const;
  [[nodiscard]] state::Notes read_shared(std::string_view topic) const;
  /// Makes `changes`, and adds those of `defaults` on whose subjects there is no note.
  void write_shared(std::string_view topic, const state::Notes& changes, state::Notes defaults = {});
  void hand_over();
  void keep_copy(std::string_view topic, const state::Notes& notes);

  Setup setup_;
  std::function<std::string()> ask_identity_;
  state::JournalStore journal_;
  /// The journal's copy of the shared notes, which `power on --all` goes by while the cluster is down.
  state::JournalStore copy_;
};

}  // namespace evenkeel::proxmox
