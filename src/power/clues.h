#pragma once

#include "config/catalogue.h"

/// Reads the configuration of CLUES, the cluster energy saving system, as one power pool.
namespace evenkeel::power {

/// It takes a clues2.cfg, with the folder and the host file that it names. Each key is honoured, or named in
/// a warning that says why not.
[[nodiscard]] config::Importer clues_importer();

}  // namespace evenkeel::power
