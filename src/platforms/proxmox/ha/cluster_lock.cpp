#include "platforms/proxmox/ha/cluster_lock.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>

#include "base/error.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "io/os/nap.h"

namespace evenkeel::proxmox {
namespace {

constexpr std::chrono::seconds kRenewEvery{2};
/// The file system frees a lock after 120 seconds. We stop acting, and then give it up, well before that.
constexpr double kLockTrusted = 60;
constexpr double kLockLapses = 100;
constexpr double kBriefLockWait = 5;

bool set_time(const std::string& path, std::int64_t time) {
  const utimbuf times{0, time};
  return utime(path.c_str(), &times) == 0;
}

std::string lock_path(const std::string& root, const std::string& name) {
  const std::string folder = root + "/priv/lock";
  // If this fails, so does taking the lock.
  mkdir(folder.c_str(), 0700);
  return folder + "/" + name;
}

/// Returns false if someone else has it.
bool take_lock(const std::string& path) {
  if (mkdir(path.c_str(), 0700) == 0) return true;
  if (errno == EEXIST) return false;
  throw Outage(fmt::format("{}: cannot take this lock: {}. This node may have lost quorum: see pvecm status.",
                           path, std::generic_category().message(errno)));
}

}  // namespace

BriefLock::BriefLock(const std::string& root, const std::string& name) : path_(lock_path(root, name)) {
  io::SystemClock clock;
  for (const double due = clock.now() + kBriefLockWait; !take_lock(path_); clock.sleep(0.1)) {
    if (clock.now() >= due) throw Outage(path_ + ": this lock stays taken. Try again in two minutes.");
    set_time(path_, 0);
  }
}

BriefLock::~BriefLock() { rmdir(path_.c_str()); }

ClusterLock::ClusterLock(const std::string& root, const std::string& seat)
    : path_(lock_path(root, "evenkeel")),
      holder_path_(root + "/priv/evenkeel.holder"),
      us_(fmt::format("{}\n{} ({:08x})", seat, io::process_name(), std::random_device{}())),
      renewed_at_(clock_.now()) {
  if (!take_lock(path_)) {
    const std::string other = holder();
    // The file system lets only the node that has made a lock renew it.
    if (!other.starts_with(seat + "\n") || !set_time(path_, io::unix_seconds())) {
      set_time(path_, 0);
      if (!take_lock(path_)) {
        throw Busy(
            fmt::format("another run is acting on the cluster: {}. Wait for it to end, or stop it. If "
                        "its node is down, the lock is free after two minutes.",
                        other.substr(other.find('\n') + 1)));
      }
    }
  }
  try {
    io::write_file(holder_path_, us_);
  } catch (const InputError&) {
    rmdir(path_.c_str());
    throw;
  }
  keeper_ = std::jthread([this](const std::stop_token& stop) {
    while (io::nap(stop, kRenewEvery) && !lost_) renew();
  });
}

ClusterLock::~ClusterLock() {
  keeper_.request_stop();
  keeper_.join();
  // One that may have lapsed is left alone, since it may be another run's by now.
  if (lost_ || clock_.now() - renewed_at_ > kLockLapses || holder() != us_) return;
  unlink(holder_path_.c_str());
  rmdir(path_.c_str());
}

std::string ClusterLock::holder() const {
  try {
    return io::read_file(holder_path_);
  } catch (const InputError&) {
    return {};
  }
}

void ClusterLock::renew() {
  const double now = clock_.now();
  const std::string named = holder();
  lost_ = now - renewed_at_ > kLockLapses || (!named.empty() && named != us_);
  if (!lost_ && set_time(path_, io::unix_seconds())) renewed_at_ = now;
}

void ClusterLock::require() const {
  const double age = clock_.now() - renewed_at_;
  if (lost_ || age > kLockLapses)
    throw LockLost("the cluster's lock has lapsed, so another run may be acting");
  if (age > kLockTrusted) throw Outage("the cluster's lock cannot be renewed. See pvecm status.");
}

}  // namespace evenkeel::proxmox
