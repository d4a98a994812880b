#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "io/base64.h"
#include "io/http/http.h"
#include "io/json/json.h"
#include "io/json/json_writer.h"
#include "io/os/files.h"
#include "power/drivers.h"

namespace evenkeel::power {
namespace {

/// One conversation with a BMC. Its calls throw InputError.
class Session {
 public:
  explicit Session(const Target& target)
      : machine_(target.machine),
        http_({.url = (machine_.address.find("://") == std::string::npos ? "https://" : "") +
                      machine_.address + (machine_.port.empty() ? "" : ":" + machine_.port),
               .authority = machine_.authority_file.empty() ? "" : io::read_file(machine_.authority_file),
               .insecure = machine_.insecure,
               .fingerprints = machine_.fingerprints,
               .connect_seconds = 5},
              target.timeout / 4) {
    if (!machine_.user.empty())
      identity_.headers = {"Authorization: Basic " + io::to_base64(machine_.user + ":" + target.password())};
  }

  Answer status() {
    const io::Json own = system();
    const std::string_view state = own["PowerState"].text();
    if (state != "On" && state != "Off" && !state.starts_with("Powering"))
      return {fmt::format("its BMC says \"{}\"", state)};
    // One that is on its way off still draws power.
    Answer answer{.on = state != "Off",
                  .host_name = own["HostName"].string(),
                  .ids = {own["UUID"].string(), own["SerialNumber"].string()}};
    const io::Json::Range chassis = own["Links"]["Chassis"].elements();
    if (chassis.empty()) return answer;
    const io::Reply meter = send({.path = (*chassis.begin())["@odata.id"].string() + "/Power"});
    if (!meter.ok()) return answer;
    for (const io::Json control : parser_.parse(meter.body)["PowerControl"].elements()) {
      if (!answer.watts && control["PowerConsumedWatts"].present())
        answer.watts = control["PowerConsumedWatts"].number();
    }
    return answer;
  }

  Answer reset(const std::vector<std::string_view>& types) {
    const io::Json action = system()["Actions"].required("#ComputerSystem.Reset");
    const io::Json::Range allowed = action["ResetType@Redfish.AllowableValues"].elements();
    const auto type = std::ranges::find_if(types, [&](std::string_view wanted) {
      bool listed = allowed.empty();
      for (const io::Json own : allowed) listed = listed || own.text() == wanted;
      return listed;
    });
    if (type == types.end()) return {fmt::format("its BMC does not offer {}", types.front())};
    require({"POST", action.required("target").string(), io::compact({{"ResetType", *type}})});
    return {};
  }

 private:
  io::Reply send(const io::Request& request) {
    // The paths come from the BMC, and must not lead to another host.
    if (!request.path.starts_with('/'))
      throw InputError(fmt::format("\"{}\" is no path on its BMC", request.path));
    return http_.send(request, identity_);
  }

  io::Reply require(const io::Request& request) {
    io::Reply reply = send(request);
    if (reply.ok()) return reply;
    throw InputError(fmt::format("{}{}: {}", machine_.address, request.path,
                                 reply.status == 0 ? reply.failure : fmt::format("HTTP {}", reply.status)));
  }

  io::Json system() {
    std::vector<std::string> paths{machine_.system};
    if (machine_.system.empty()) {
      paths.clear();
      for (const io::Json member :
           parser_.parse(require({.path = "/redfish/v1/Systems"}).body)["Members"].elements()) {
        paths.push_back(member["@odata.id"].string());
      }
    }
    if (paths.size() != 1)
      throw InputError(fmt::format("its BMC has {} systems. Name one with the key system", paths.size()));
    return parser_.parse(require({.path = paths.front()}).body);
  }

  const Machine& machine_;
  io::HttpClient http_;
  io::Identity identity_;
  io::JsonParser parser_;
};

class Redfish final : public platform::PowerDriver {
 public:
  explicit Redfish(Target target) : target_(std::move(target)) {}

  [[nodiscard]] bool can(PowerCommand /*command*/) const override { return !target_.machine.address.empty(); }

  [[nodiscard]] Answer carry_out(PowerCommand command) const override {
    Session session(target_);
    if (command == PowerCommand::kStatus) return session.status();
    if (command == PowerCommand::kOn) return session.reset({"On", "ForceOn"});
    return session.reset({command == PowerCommand::kCut ? "ForceOff" : "GracefulShutdown"});
  }

 private:
  Target target_;
};

}  // namespace

Driver redfish_driver(Target target) { return std::make_shared<Redfish>(std::move(target)); }

}  // namespace evenkeel::power
