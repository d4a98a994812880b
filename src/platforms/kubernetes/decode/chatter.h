#pragma once

#include "io/chatter.h"

/// What kubectl prints beside the objects that it was asked for.
namespace evenkeel::kubernetes {

[[nodiscard]] inline io::Chatter chatter() {
  return {// The first three are klog's, as in `W0105 08:00:00.000000`.
          .warnings = {"I#### ##:", "W#### ##:", "E#### ##:", "Warning:", "WARNING:", "warning:",
                       "To learn more, ", "Flag --", "No resources found", "Unable to use a TTY",
                       "Cluster info dumped to"},
          .failures = {"Error from server", "error: ", "Unable to connect", "The connection to the server"},
          .tables = {"NAME ", "NAME\t", "NAMESPACE ", "NAMESPACE\t", "Name:  "},
          .blocks = {{"==== START logs for ", "==== END logs for ", "a container's log"}}};
}

}  // namespace evenkeel::kubernetes
