#include "platforms/nomad/module.h"

#include <algorithm>

#include "base/text.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/nomad/lowering.h"
#include "platforms/nomad/platform.h"

namespace evenkeel::nomad {
namespace {

class ObjectDumps final : public platform::DumpReader {
 public:
  [[nodiscard]] bool recognises(io::Json object) const override { return is_nomad_object(object); }
  void add(const io::Piece& /*piece*/, io::Json object) override { decode_object(object, records_); }
  Cluster finish() override {
    const auto has_size = [](const auto& node) { return node.second.size.memory > 0; };
    if (!records_.nodes.empty() && std::ranges::none_of(records_.nodes, has_size))
      throw InputError("the nodes have no sizes");
    const auto is_unknown = [&](const auto& own) {
      return !own.second.size && !records_.jobs.contains(own.second.job) && own.second.holds_room();
    };
    if (std::ranges::any_of(records_.allocations, is_unknown))
      throw InputError("some allocations have neither a size nor their job");
    Cluster cluster = lower(records_);
    if (records_.allocations.empty() && records_.jobs.empty()) cluster.gaps.emplace_back("allocations");
    if (!records_.allocations.empty() && records_.jobs.empty()) cluster.gaps.emplace_back("jobs");
    if (!std::ranges::all_of(records_.nodes | std::views::values, &NodeRecord::is_whole))
      cluster.gaps.emplace_back("the nodes' attributes and meta");
    return cluster;
  }

 private:
  Records records_;
};

std::string file_in_variable(const char* name) {
  const std::string path = io::environment_variable(name);
  return path.empty() ? "" : io::read_file(path);
}

class NomadModule final : public platform::PlatformModule {
 public:
  [[nodiscard]] platform::Description describe() const override {
    using enum config::Feature;
    return {.name = "Nomad",
            .features = {kMoves, kMeasuredUsage},
            .keeps_state_locally = true,
            .variables = {{"NOMAD_ADDR", "The address for --nomad local"},
                          {"NOMAD_TOKEN", "An ACL token", true},
                          {"NOMAD_REGION", "The region, if not that of the server"},
                          {"NOMAD_CACERT", "The file of the authority for TLS"},
                          {"NOMAD_CLIENT_CERT", "The file of a client certificate"},
                          {"NOMAD_CLIENT_KEY", "The file of its key"},
                          {"NOMAD_TLS_SERVER_NAME", "The name that the server's certificate must have"},
                          {"NOMAD_SKIP_VERIFY", "If true, the server's certificate is not checked"}},
            .dumps = platform::DumpKind{"a Nomad node, job or allocation",
                                        "evenkeel snapshot --nomad local",
                                        "Save them as docs/nomad.md shows.",
                                        {},
                                        {kMoves}},
            .pool_labels = {"pool", "class", "datacenter"},
            .has_namespaces = true};
  }

  config::Catalogue catalogue() override {
    using enum config::Topic;
    using config::SettingValue;
    return {{{kLive,
              "nomad",
              config::Shape::kValue,
              "URL",
              "A live Nomad cluster: its address, or local for $NOMAD_ADDR or this machine's agent",
              [&](const SettingValue& v) { address_ = v.name(); },
              {.source = "nomad", .absence = "the default cluster", .listed_before = "state-dir"}},
             {kAccess, "nomad-token-file", config::Shape::kValue, "FILE", "Holds an ACL token [$NOMAD_TOKEN]",
              [&](const SettingValue& v) { token_file_ = v.name(); }}}};
  }

  [[nodiscard]] std::unique_ptr<platform::Platform> connect(
      const platform::Request& request, const platform::Environment& environment) const override {
    std::string url = address_ == "local" ? io::environment_variable("NOMAD_ADDR") : address_;
    if (url.empty()) url = "http://127.0.0.1:4646";
    if (!io::split_url(url))
      throw PolicyError("--nomad: \"" + url + "\" is no URL. Write it like http://nomad.example:4646.");
    const std::string skips = lower_case(io::environment_variable("NOMAD_SKIP_VERIFY"));
    Access access{.connection = {.url = url,
                                 .authority = file_in_variable("NOMAD_CACERT"),
                                 .server_name = io::environment_variable("NOMAD_TLS_SERVER_NAME"),
                                 .insecure = skips == "true" || skips == "1"},
                  .identity = {.certificate = file_in_variable("NOMAD_CLIENT_CERT"),
                               .key = file_in_variable("NOMAD_CLIENT_KEY")},
                  .region = io::environment_variable("NOMAD_REGION"),
                  .timeout = request.timeout};
    std::string token =
        token_file_.empty() ? io::environment_variable("NOMAD_TOKEN") : io::read_file(token_file_);
    std::erase_if(token, [](unsigned char symbol) { return symbol <= ' '; });
    if (!token.empty()) access.identity.headers.push_back("X-Nomad-Token: " + token);
    const Policy& policy = request.policy;
    return live_cluster(std::move(access),
                        {policy.usage == Figure::kMeasured && request.sampling != platform::Sampling::kNone,
                         policy.goal.value_or(Goal::kBalance) == Goal::kBalance},
                        environment);
  }

  [[nodiscard]] std::unique_ptr<platform::DumpReader> dump_reader(
      const platform::Request& /*request*/) const override {
    return std::make_unique<ObjectDumps>();
  }

 private:
  std::string address_;
  std::string token_file_;
};

}  // namespace

std::unique_ptr<platform::PlatformModule> make_module() { return std::make_unique<NomadModule>(); }

}  // namespace evenkeel::nomad
