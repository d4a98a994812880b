#include "cli/app.h"
#include "platforms/registry.h"

int main(int argc, char** argv) { return evenkeel::cli::run(argc, argv, evenkeel::platforms::all_modules); }
