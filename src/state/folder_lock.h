#pragma once

#include <string>

#include "io/os/descriptor.h"

/// The lock for platforms that offer none of their own. It covers only runs that share a state folder.
namespace evenkeel::state {

/// Keeps two runs that share a state folder from acting on one cluster. The kernel releases it when
/// its process ends, however that happens.
class FolderLock {
 public:
  /// Throws Busy if another run holds it.
  FolderLock(const std::string& folder, const std::string& identity);

 private:
  io::Descriptor file_;
};

}  // namespace evenkeel::state
