#include "daemon/loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "base/text.h"
#include "daemon/notifier.h"
#include "daemon/trends.h"
#include "daemon/web/server.h"
#include "io/os/files.h"
#include "io/os/service.h"
#include "io/os/signals.h"

namespace evenkeel::daemon {
namespace {

constexpr double kNap = 0.2;
constexpr double kSmallestJump = 60;

class Loop {
 public:
  explicit Loop(const Configure& configure) : configure_(configure) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  /// The server cannot stop while one of its threads waits for the loop.
  ~Loop() { memory_.orders.close(); }

  int run() {
    const io::Interruption interruption({SIGINT, SIGTERM});
    io::catch_hangups();
    load();
    if (!settings_.once) {
      server_ = serve(settings_.listening, {memory_.shared_status, memory_.orders, trends_});
      log_(Level::kInfo, "listening", {{"url", server_->url()}});
    }
    io::tell_supervisor("READY=1");
    for (rest(settings_.start_delay); !is_interrupted();) {
      notice_clock_jump();
      const RunReport report = reconciler_->run();
      memory_.shared_status.set_stall("");
      const std::shared_ptr<const HeldPlan> held = reconciler_->take_new_held_plan();
      for (Notifier& notifier : notifiers_) {
        notifier.tell(report);
        if (held) notifier.tell(*held);
      }
      if (settings_.once) return report.shortfall.empty() ? 0 : 1;
      record_trends(report);
      if (!report.entries.empty() && !is_interrupted()) reconciler_->refresh();
      rest(std::min(memory_.view.interval,
                    static_cast<double>(reconciler_->next_change().value_or(PowerPool::kNoLimit))));
    }
    io::tell_supervisor("STOPPING=1");
    log_(Level::kInfo, "stopping");
    return 0;
  }

 private:
  /// Everything that waits asks this, so it is also the sign of life for the watchdog.
  bool is_interrupted() {
    if (clock_.now() - pinged_at_ >= 1) {
      pinged_at_ = clock_.now();
      io::tell_supervisor("WATCHDOG=1");
    }
    return io::Interruption::happened();
  }

  void record_trends(const RunReport& report) {
    const View& view = memory_.view;
    if (!view.planned || !view.error.empty() || view.origin == Origin::kDump) return;
    try {
      trends_.record(view, report.disruptions(Outcome::kDone) + report.disruptions(Outcome::kMissed),
                     settings_.energy_price, reconciler_->journal());
    } catch (const InputError& error) {
      log_(Level::kWarning, "the trends were not saved", {{"cause", error.what()}});
    }
  }

  void notice_clock_jump() {
    const double jump = clock_.wall() - clock_.now() - known_skew_;
    if (std::abs(jump) < kSmallestJump) return;
    known_skew_ += jump;
    log_(Level::kWarning, fmt::format("the clock has jumped {} by {}. Schedules follow it, and timers do "
                                      "not. Restart to date the journal by it",
                                      jump > 0 ? "ahead" : "back", duration_text(std::abs(jump))));
  }

  /// Changes nothing if it throws.
  void load() {
    const platform::Host host{[this](const std::string& line) { log_(Level::kInfo, line); },
                              [this] { return is_interrupted(); },
                              [this](const std::string& cause) { memory_.shared_status.set_stall(cause); }};
    Setup setup = configure_(host);
    Settings settings = setup.settings;
    const Log log{settings.log_level, settings.logs_json};
    std::list<Notifier> notifiers;
    const auto add = [&](Notifier::Dialect dialect, const std::string& url, const std::string& file) {
      if (url.empty() && file.empty()) return;
      if (setup.connection.environment.sends_notices) {
        notifiers.emplace_back(dialect, file.empty() ? url : io::read_token(file), log);
      } else {
        log(Level::kWarning, "the demo sends no notices");
      }
    };
    add(Notifier::Dialect::kSlack, settings.slack_url, settings.slack_url_file);
    add(Notifier::Dialect::kPlain, settings.webhook_url, settings.webhook_url_file);
    reconciler_ = std::make_unique<Reconciler>(std::move(setup), memory_, log);
    notifiers_.swap(notifiers);
    settings_ = std::move(settings);
    log_ = log;
  }

  /// A reload, a pause or a decision ends it early.
  void rest(double seconds) {
    for (const double due = clock_.now() + seconds; !is_interrupted();
         clock_.sleep(std::clamp(due - clock_.now(), 0.0, kNap))) {
      if (io::take_hangup() && reload()) return;
      reconciler_->tend();
      if (clock_.now() >= due || reconciler_->has_news()) return;
    }
  }

  bool reload() {
    try {
      load();
      log_(Level::kInfo, "reloaded");
      return true;
    } catch (const std::runtime_error& error) {
      log_(Level::kError, "the old configuration stays", {{"cause", error.what()}});
      return false;
    }
  }

  const Configure& configure_;
  io::SystemClock clock_;
  double pinged_at_ = 0;
  double known_skew_ = 0;
  Log log_;
  Settings settings_;
  Memory memory_;
  std::list<Notifier> notifiers_;
  std::unique_ptr<Reconciler> reconciler_;
  Trends trends_;
  /// This comes last, so that it stops before what it reads.
  std::unique_ptr<io::HttpServer> server_;
};

}  // namespace

int run_loop(const Configure& configure) { return Loop(configure).run(); }

}  // namespace evenkeel::daemon
