#include "support/dumps.h"

#include <fmt/core.h>

#include "base/error.h"
#include "cli/options.h"
#include "io/os/machine.h"
#include "model/words.h"
#include "platforms/kubernetes/decode/dump_reader.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/registry.h"
#include "service/sources/dumps.h"

namespace evenkeel::testing {
namespace {

/// The given keys, and `fallback` unless they hold `key`.
std::string with_default(const std::string& given, const std::string& key, const std::string& fallback) {
  if (given.starts_with(key + ":") || given.find(" " + key + ":") != std::string::npos) return given;
  return key + ": " + fallback + ", " + given;
}

std::string as_list(const std::vector<std::string>& items) { return "- " + join(items, "\n- "); }

Cluster read_under(const kubernetes::Descheduling& descheduling, const std::string& text) {
  io::ByteSource source = io::ByteSource::of_text("dump", text);
  io::JsonParser parser;
  kubernetes::DumpReader reader(io::unix_seconds(), true);
  io::read_pieces(source, {},
                  [&](const io::Piece& piece) { reader.add(piece, parser.parse_padded(piece.text)); });
  return kubernetes::lower(reader.records(), false, descheduling, io::unix_seconds());
}

}  // namespace

Cluster read_text(const std::string& text, const std::optional<kubernetes::Descheduling>& descheduling) {
  if (descheduling) return read_under(*descheduling, text);
  cli::Options options({platforms::all_modules});
  options.shared.source.files = {"dump"};
  return service::read_dumps(options.shared, {}, true, platform::Host().say,
                             [&](const std::string& name) { return io::ByteSource::of_text(name, text); });
}

std::string error_from(const std::string& text) {
  try {
    static_cast<void>(read_text(text));
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

Dump& Dump::node(const std::string& name, const std::string& labels, const std::string& spec,
                 const std::string& metadata) {
  return object(
      fmt::format("kind: Node, metadata: {{name: {0}, labels: {{host: {0}, {1}}}, {3}}}, spec: {{{2}}}, "
                  "status: {{allocatable: {{cpu: 16, memory: 64Gi, pods: 110}}}}",
                  name, labels, spec, metadata));
}

Dump& Dump::pod(const std::string& name, const std::string& node, const std::string& spec,
                const std::string& metadata, const std::string& status) {
  const std::string app = name.substr(0, name.rfind('-'));
  std::string about = with_default(metadata, "labels", "{app: " + app + "}");
  about = with_default(about, "ownerReferences", "[{kind: ReplicaSet, name: " + app + "}]");
  return object(fmt::format(
      "kind: Pod, metadata: {{name: {}, {}}}, spec: {{nodeName: '{}', {}}}, status: {{{}}}", name, about,
      node, with_default(spec, "containers", "[{resources: {requests: {cpu: 1}}}]"), status));
}

Dump& Dump::object(const std::string& text) {
  items.push_back("{" + text + "}");
  return *this;
}

Cluster Dump::read() const { return read_text(as_list(items)); }

Cluster RandomCase::read(const std::optional<kubernetes::Descheduling>& descheduling) const {
  return read_text(as_list(items), descheduling);
}

}  // namespace evenkeel::testing
