#include "platforms/registry.h"

#include "platforms/commanded/module.h"
#include "platforms/gridengine/module.h"
#include "platforms/kubernetes/module.h"
#include "platforms/nomad/module.h"
#include "platforms/proxmox/module.h"
#include "platforms/simulated/module.h"
#include "platforms/slurm/module.h"

namespace evenkeel::platforms {

platform::Modules all_modules() {
  platform::Modules all;
  all.push_back(simulated::make_module());
  all.push_back(kubernetes::make_module());
  all.push_back(proxmox::make_module());
  all.push_back(nomad::make_module());
  all.push_back(slurm::make_module());
  all.push_back(gridengine::make_module());
  all.push_back(commanded::make_module());
  return all;
}

}  // namespace evenkeel::platforms
