#include "cli/app.h"
#include "io/os/standard_streams.h"
#include "platforms/registry.h"

int main(int argc, char** argv) {
  evenkeel::io::open_closed_standard_streams();
  return evenkeel::cli::run(argc, argv, evenkeel::platforms::all_modules);
}
