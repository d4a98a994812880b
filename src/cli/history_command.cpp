#include "cli/commands.h"
#include "cli/live_source.h"
#include "cli/output.h"
#include "formats/json_output.h"
#include "io/os/machine.h"
#include "io/time.h"
#include "report/views.h"
#include "state/journal.h"

namespace evenkeel::cli {

int run_history(const Options& options) {
  const std::string folder = state_folder(options);
  if (options.energy) {
    const auto accounts =
        energy_accounts(state::Journal::exists_in(folder) ? state::Journal(folder).power_changes()
                                                          : std::vector<PowerChange>{},
                        io::unix_seconds());
    print(options, formats::energy_json(accounts, options.price),
          report::energy_view(accounts, options.price));
    return 0;
  }
  const auto entries =
      state::Journal::exists_in(folder) ? state::Journal(folder).latest(options.last) : std::vector<Entry>{};
  print(options, formats::history_json(entries), report::history_view(folder, entries, io::utc_time));
  return 0;
}

}  // namespace evenkeel::cli
