#pragma once

#include <memory>

#include "daemon/orders.h"
#include "daemon/settings.h"
#include "daemon/trends.h"
#include "daemon/view.h"
#include "io/http/http_server.h"

/// The daemon's HTTP routes.
namespace evenkeel::daemon {

/// All that the server's threads share with the loop. It must outlive the server.
struct Shared {
  const SharedStatus& status;
  Orders& orders;
  const Trends& trends;
};

/// Serves the page, its API, health and metrics. Throws InputError if it cannot listen, or as Access does.
[[nodiscard]] std::unique_ptr<io::HttpServer> serve(const Listening& listening, const Shared& shared);

}  // namespace evenkeel::daemon
