#include "platforms/kubernetes/api/lease.h"

#include <fmt/core.h>

#include <exception>
#include <mutex>
#include <random>

#include "io/json/json_writer.h"
#include "io/os/machine.h"
#include "io/os/nap.h"
#include "io/time.h"
#include "platforms/kubernetes/marks.h"

namespace evenkeel::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kLeaseSeconds = 15;
/// We stop acting this long after a renewal, well before anyone may take over.
constexpr double kTrustedSeconds = 10;
constexpr double kRequestTimeout = 5;
constexpr auto kRenewEvery = 2s;

std::string lease_path_in(const std::string& name_space) {
  return fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", io::url_encoded(name_space));
}

}  // namespace

Lease::Lease(const Access& access, std::string name_space, const platform::Host& host)
    : client_(access, kRequestTimeout),
      name_space_(std::move(name_space)),
      us_(fmt::format("{} ({:08x})", io::process_name(), std::random_device{}())) {
  for (bool taken = false; !taken;) {
    State seen = read();
    if (!seen.holder.empty()) await_lapse(seen, host);
    renewed_at_ = clock_.now();
    taken = write(seen, us_);
  }
  keeper_ = std::jthread([this](const std::stop_token& stop) { keep(stop); });
}

Lease::~Lease() {
  keeper_.request_stop();
  keeper_.join();
  try {
    if (const State seen = read(); seen.holder == us_) write(seen, "");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): unreleased, it lapses by itself.
  }
}

void Lease::require() const {
  if (lost_) throw LockLost("another run has taken over the Lease, and will clean up");
  if (clock_.now() - renewed_at_ > kTrustedSeconds) throw Outage("the Lease cannot be renewed.");
}

Lease::State Lease::read() {
  const io::Json lease = client_.fetch(fmt::format("{}/{}", lease_path_in(name_space_), kOurName));
  return {lease["metadata"]["resourceVersion"].string(), lease["spec"]["holderIdentity"].string(),
          lease["spec"]["leaseDurationSeconds"].integer(kLeaseSeconds)};
}

bool Lease::write(const State& seen, const std::string& holder) {
  std::string now = io::utc_time(io::unix_seconds());
  now.insert(now.size() - 1, ".000000");
  const io::OrderedJson lease = {
      {"metadata", {{"name", kOurName}, {"resourceVersion", seen.version}}},
      {"spec", {{"holderIdentity", holder}, {"leaseDurationSeconds", kLeaseSeconds}, {"renewTime", now}}}};
  const std::string path = lease_path_in(name_space_);
  const io::Reply reply =
      seen.version.empty() ? client_.send({"POST", path, io::compact(lease)})
                           : client_.send({"PUT", fmt::format("{}/{}", path, kOurName), io::compact(lease)});
  if (reply.status == io::http::kConflict) return false;
  client_.require(fmt::format("write the Lease {}/{}", name_space_, kOurName), reply);
  return true;
}

void Lease::await_lapse(State& seen, const platform::Host& host) {
  host.say(fmt::format("The Lease is held by {}. Waiting up to {} s to see whether that is still running.",
                       seen.holder, seen.seconds));
  const double lapse = clock_.now() + static_cast<double>(seen.seconds);
  while (!seen.holder.empty() && clock_.now() < lapse) {
    clock_.sleep(0.5);
    if (host.interrupted()) throw InputError("interrupted before anything was changed.");
    const State fresh = read();
    if (fresh.version != seen.version && !fresh.holder.empty()) {
      throw Busy(fmt::format("another run is acting on {}: {}. Wait for it to end, or stop it.",
                             client_.name(), fresh.holder));
    }
    seen = fresh;
  }
}

void Lease::keep(const std::stop_token& stop) {
  while (io::nap(stop, kRenewEvery) && !lost_) {
    try {
      const double now = clock_.now();
      const State seen = read();
      lost_ = seen.holder != us_;
      if (!lost_ && write(seen, us_)) renewed_at_ = now;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): require() tells once it matters.
    }
  }
}

}  // namespace evenkeel::kubernetes
