#include "daemon/notifier.h"

#include <fmt/core.h>

#include "base/error.h"
#include "formats/json_output.h"
#include "io/http/http.h"
#include "io/json/json_writer.h"
#include "report/views.h"

namespace evenkeel::daemon {
namespace {

constexpr std::size_t kMostQueued = 20;
constexpr std::size_t kMostLines = 20;
constexpr double kTimeout = 5;

std::string text_for(const RunReport& report) {
  std::string text = report::as_text(report::run_view(report), false);
  for (const Entry& entry : report.entries | std::views::take(kMostLines)) {
    text += fmt::format("• {}: {}{}\n", describe(entry.step), name_of(entry.outcome),
                        entry.note.empty() ? "" : " (" + entry.note + ")");
  }
  if (report.entries.size() > kMostLines)
    text += fmt::format("And {} more.", report.entries.size() - kMostLines);
  return text;
}

std::string text_for(const HeldPlan& held) {
  return fmt::format("A plan waits for approval. {}\nSee it on the daemon's page, or with: evenkeel approve",
                     report::printable(held.headline));
}

std::string slack_body(const std::string& text) {
  // A name from the cluster must not become a mention or a link.
  std::string safe;
  for (const char symbol : text) {
    const std::size_t at = std::string_view("&<>").find(symbol);
    safe +=
        at == std::string_view::npos ? std::string(1, symbol) : std::array{"&amp;", "&lt;", "&gt;"}.at(at);
  }
  return io::compact({{"text", safe}, {"mrkdwn", false}});
}

}  // namespace

Notifier::Notifier(Dialect dialect, const std::string& url, Log log) : dialect_(dialect), log_(log) {
  const auto parts = io::split_url(url);
  if (!parts) throw InputError("the address for notices is no URL. Write it like https://host/path.");
  origin_ = parts->origin;
  path_ = parts->path;
  sender_ = std::jthread([this](const std::stop_token& stop) { deliver(stop); });
}

void Notifier::tell(const RunReport& report) {
  if (report.entries.empty() && report.shortfall.empty()) return;
  queue(dialect_ == Dialect::kSlack ? slack_body(text_for(report)) : formats::run_json(report));
}

void Notifier::tell(const HeldPlan& held) {
  queue(dialect_ == Dialect::kSlack ? slack_body(text_for(held)) : formats::held_plan_json(held));
}

void Notifier::queue(std::string body) {
  const std::scoped_lock lock(mutex_);
  if (bodies_.size() == kMostQueued) bodies_.pop_front();
  bodies_.push_back(std::move(body));
  filled_.notify_one();
}

void Notifier::deliver(const std::stop_token& stop) {
  io::HttpClient http({.url = origin_}, kTimeout);
  std::unique_lock lock(mutex_);
  // What is queued at the end is still sent, unless the receiver fails.
  while (filled_.wait(lock, stop, [&] { return !bodies_.empty(); })) {
    const std::string body = std::move(bodies_.front());
    bodies_.pop_front();
    lock.unlock();
    const io::Reply reply = http.send({"POST", path_, body}, {});
    if (!reply.ok())
      log_(Level::kWarning, "a notice was not delivered", {{"status", std::int64_t{reply.status}}});
    if (!reply.ok() && stop.stop_requested()) return;
    lock.lock();
  }
}

}  // namespace evenkeel::daemon
