#include <list>

#include "base/error.h"
#include "io/os/process.h"
#include "platforms/proxmox/transport.h"

namespace evenkeel::proxmox {
namespace {

/// Long enough for pvesh to start, and to refuse what it is going to refuse.
constexpr double kLaunchSeconds = 3;

class Pvesh final : public Transport {
 public:
  explicit Pvesh(double timeout_seconds) : timeout_(timeout_seconds) {}

  io::Reply call(const std::string& method, const std::string& path, const Parameters& parameters) override {
    std::erase_if(running_, [](io::Process& process) { return process.wait(0).has_value(); });
    const bool reading = method == "GET";
    io::Program program{
        {"pvesh", reading ? "get" : "create", io::url_decoded(path), "--output-format", "json"}};
    for (const auto& [name, value] : parameters)
      program.words.insert(program.words.end(), {"--" + name, value});
    try {
      running_.emplace_back(program);
    } catch (const InputError& error) {
      throw InputError(std::string(error.what()) +
                       ". --proxmox local works only on a Proxmox VE node, as root.");
    }
    // pvesh runs a task itself and returns only at its end, so it must outlive us. The caller then
    // finds the task as it would after a lost reply.
    const bool is_task = !reading && path.ends_with("/migrate");
    if (is_task) running_.back().let_go();
    const auto exit = running_.back().wait(is_task ? kLaunchSeconds : timeout_);
    if (!exit && !is_task) running_.pop_back();
    if (!exit || (is_task && exit->status == 0)) return {.failure = "pvesh has not answered", .sent = true};
    if (exit->status == 0)
      return {.status = io::http::kOk, .body = exit->output.empty() ? "null" : exit->output};
    return {.status = io::http::kServerError, .reason = exit->complaint(), .sent = true};
  }

  [[nodiscard]] std::string name() const override { return "pvesh"; }

 private:
  double timeout_;
  std::list<io::Process> running_;
};

}  // namespace

std::unique_ptr<Transport> pvesh_transport(double timeout_seconds) {
  return std::make_unique<Pvesh>(timeout_seconds);
}

}  // namespace evenkeel::proxmox
