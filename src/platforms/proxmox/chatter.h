#pragma once

#include "io/chatter.h"

/// What pvesh prints beside the rows that it was asked for.
namespace evenkeel::proxmox {

[[nodiscard]] inline io::Chatter chatter() {
  // Perl complains over several lines when ssh passes on a locale that the host lacks.
  return {.warnings = {"perl: warning:", "\tLANG", "\tLC_", "    are supported and installed"},
          .tables = {"┌"}};
}

}  // namespace evenkeel::proxmox
