#include "cli/options.h"

int main(int argc, char** argv) { return evenkeel::cli::run(argc, argv); }
