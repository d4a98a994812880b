#pragma once

#include <memory>
#include <string>

#include "platform/platform.h"
#include "platforms/proxmox/api.h"
#include "platforms/proxmox/records.h"

/// Starts guests. A guest takes its memory bit by bit, so each start is noted, and for a while the guest then
/// counts at its configured size.
namespace evenkeel::proxmox {

/// Returns the id of the guest that a user means by an id, a number or a name. Throws InputError unless that
/// is one guest, which is stopped and can be started.
[[nodiscard]] std::string stopped_guest(const Records& records, const std::string& given);

/// Throws InputError if the account may not start the guest.
void require_right_to_start(Api& api, const std::string& guest);

/// Adds the guests that have been started lately to Records::starting.
void add_recent_starts(state::StateStore& store, Records& records);

/// It is done once the guest runs. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<platform::Operation> guest_start(Api& api, state::StateStore& store, Step step);

}  // namespace evenkeel::proxmox
