#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source.h"
#include "formats/snapshot.h"
#include "io/os/files.h"

namespace evenkeel::cli {

int run_snapshot(const Options& options) {
  Cluster cluster = Source::bare(options);
  if (options.anonymize) formats::anonymize(cluster);
  const std::string snapshot = formats::snapshot_json(cluster);
  if (options.out.empty()) {
    io::write_standard_output(snapshot);
  } else {
    save(options, snapshot);
  }
  return 0;
}

}  // namespace evenkeel::cli
