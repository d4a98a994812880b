#pragma once

#include <memory>

#include "daemon/settings.h"
#include "daemon/view.h"
#include "io/http/http_server.h"

/// The daemon's HTTP routes, and who may read them.
namespace evenkeel::daemon {

/// Serves the page, its API, health and metrics, all read-only. `shared_status` must outlive it. Throws
/// InputError if it cannot listen, or would do so beyond loopback without a token.
[[nodiscard]] std::unique_ptr<io::HttpServer> serve(const Listening& listening,
                                                    const SharedStatus& shared_status);

}  // namespace evenkeel::daemon
