#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "io/os/clock.h"

/// Locks in the cluster file system, /etc/pve, taken as Proxmox VE's own services take them. A lock is a
/// folder in priv/lock, which only a node with quorum can make. Its holder renews it by setting its time. Any
/// node may ask for its release by setting the time to zero, which the file system grants once the lock has
/// gone two minutes without renewal.
namespace evenkeel::proxmox {

/// A lock for a moment's work, which is never renewed.
class BriefLock {
 public:
  /// Waits a few seconds for it. Throws Outage if it stays taken, or if the node has no quorum.
  BriefLock(const std::string& root, const std::string& name);
  ~BriefLock();
  BriefLock(const BriefLock&) = delete;
  BriefLock& operator=(const BriefLock&) = delete;

 private:
  std::string path_;
};

/// Keeps runs on different nodes from acting at once. A thread renews it for as long as it lives.
class ClusterLock {
 public:
  /// `seat` names this node and state folder, whose own lock the caller holds. A lock that was left under the
  /// same seat therefore has no living holder, and is taken at once. Throws Busy if another run has it, and
  /// Outage if the node has no quorum.
  ClusterLock(const std::string& root, const std::string& seat);
  ~ClusterLock();
  ClusterLock(const ClusterLock&) = delete;
  ClusterLock& operator=(const ClusterLock&) = delete;

  /// Throws LockLost once another run may have taken over, and Outage well before that if renewals fail.
  void require() const;

 private:
  [[nodiscard]] std::string holder() const;
  void renew();

  std::string path_;
  /// The file that names the holder, and what it says while that is us.
  std::string holder_path_;
  std::string us_;
  io::SystemClock clock_;
  std::atomic<double> renewed_at_ = 0;
  std::atomic<bool> lost_ = false;
  std::jthread keeper_;
};

}  // namespace evenkeel::proxmox
