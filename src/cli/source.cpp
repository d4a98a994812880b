#include "cli/source.h"

#include <fmt/core.h>

#include <algorithm>

#include <filesystem>

#include "cli/live_source.h"
#include "cli/terminal.h"
#include "cli/watched_search.h"
#include "formats/snapshot.h"
#include "io/clock.h"
#include "io/error.h"
#include "io/machine.h"
#include "model/words.h"
#include "platforms/kubernetes/dump_reader.h"
#include "platforms/kubernetes/lower.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::cli {
namespace {

enum class Dialect : std::uint8_t { kUnknown, kKubernetes, kProxmox, kSnapshot };

Dialect dialect_of(const io::Piece& piece, io::Json value) {
  if (formats::SnapshotReader::recognises(piece, value)) return Dialect::kSnapshot;
  if (piece.list_kind.starts_with("evenkeel."))
    throw io::InputError("this is evenkeel's own output, not a cluster");
  if (!value.is_object()) throw io::InputError("this is not an object");
  if (kubernetes::DumpReader::recognises(value)) return Dialect::kKubernetes;
  if (proxmox::is_resource_row(value)) return Dialect::kProxmox;
  if (piece.role == io::Piece::Role::kEnvelope) return Dialect::kUnknown;
  throw io::InputError("this is neither a Kubernetes object nor a Proxmox VE resource");
}

class Reader {
 public:
  explicit Reader(const Options& options)
      : kubernetes_(io::unix_seconds(), options.kubernetes.descheduling.has_value()) {}
  void read(io::ByteSource& source) {
    bool empty = true;
    io::read_pieces(source, [&](const io::Piece& piece) {
      empty = false;
      io::Json value;
      Dialect dialect = Dialect::kUnknown;
      io::at_place(source.name(), piece.line, remedy(), [&] {
        value = parser_.parse_padded(piece.text);
        dialect = dialect_of(piece, value);
      });
      if (dialect == Dialect::kUnknown) return;
      if (dialect_ != Dialect::kUnknown && dialect != dialect_) {
        throw io::InputError(
            fmt::format("{}:{}: this is not of the same platform or format as the input before it. "
                        "Give the files of one cluster only.",
                        source.name(), piece.line));
      }
      dialect_ = dialect;
      io::at_place(source.name(), piece.line, remedy(), [&] { add(piece, value); });
    });
    if (empty) throw io::InputError(fmt::format("{}: it holds no objects. {}", source.name(), kHowToSave));
  }

  Cluster finish(const std::string& files, bool whole, const Options& options) {
    const auto require = [&](bool given, std::string_view what) {
      if (!given)
        throw io::InputError(fmt::format("{}: there are no {} in the input. {}", files, what, kHowToSave));
    };
    require(dialect_ != Dialect::kUnknown, "objects");
    if (options.policy.surge && dialect_ != Dialect::kKubernetes) {
      throw PolicyError(
          "--surge needs Kubernetes' own objects. For a snapshot, give it when taking the snapshot.");
    }
    if (options.kubernetes.descheduling && dialect_ != Dialect::kKubernetes) {
      throw PolicyError(
          "a descheduler's policy needs Kubernetes' own objects, which a snapshot does not hold. Give a dump "
          "or a live cluster.");
    }
    if (options.newcomer) {
      add_newcomer(*options.newcomer, kubernetes_.records());
      add_newcomer(*options.newcomer, proxmox_);
    }
    Cluster cluster;
    if (dialect_ == Dialect::kKubernetes)
      cluster = kubernetes::lower(kubernetes_.records(), options.policy.surge,
                                  options.kubernetes.descheduling, io::unix_seconds());
    if (dialect_ == Dialect::kProxmox) cluster = proxmox::lower(proxmox_, interest_of(options));
    if (dialect_ == Dialect::kSnapshot) cluster = snapshot_.take();
    require(!whole || !cluster.nodes.empty(), "nodes");
    require(!whole || std::ranges::count(cluster.gaps, "pods") == 0, "pods");
    return cluster;
  }

 private:
  void add(const io::Piece& piece, io::Json value) {
    if (dialect_ == Dialect::kKubernetes) kubernetes_.add(piece, value);
    if (dialect_ == Dialect::kProxmox) proxmox::decode(value, proxmox_);
    if (dialect_ == Dialect::kSnapshot) snapshot_.add(piece, value);
  }

  [[nodiscard]] std::string_view remedy() const {
    if (dialect_ == Dialect::kKubernetes) return kubernetes::DumpReader::kRemedy;
    if (dialect_ == Dialect::kProxmox) return proxmox::kRemedy;
    return dialect_ == Dialect::kSnapshot ? formats::SnapshotReader::kRemedy : kHowToSave;
  }

  io::JsonParser parser_;
  Dialect dialect_ = Dialect::kUnknown;
  kubernetes::DumpReader kubernetes_;
  proxmox::Records proxmox_;
  formats::SnapshotReader snapshot_;
};

}  // namespace

Cluster read_cluster(std::vector<io::ByteSource> sources, bool whole, const Options& options) {
  Reader reader(options);
  std::vector<std::string> names;
  for (io::ByteSource& source : sources) {
    reader.read(source);
    names.push_back(source.name());
  }
  Cluster cluster = reader.finish(some_of(names), whole, options);
  if (cluster.name.empty()) cluster.name = std::filesystem::path(names.front()).filename().string();
  return cluster;
}

Source::Source(const Options& options, bool whole)
    : options_(&options), platform_(find_platform(options, terminal_host())) {
  if (platform_) {
    observer_.emplace(*platform_, options.policy, io::SystemClock().now());
    return;
  }
  std::vector<io::ByteSource> sources;
  sources.reserve(options.files.size());
  for (const std::string& path : options.files) sources.push_back(io::ByteSource::open(path));
  dump_ = read_cluster(std::move(sources), whole, options);
  impose(options.policy.house, dump_);
  if (options.policy.cooldown > 0) dump_.gaps.emplace_back("recent moves (--cooldown holds nothing back)");
}

void Source::look_closer(const std::vector<Step>& steps) {
  if (observer_) observer_->look_closer(steps);
}

Plan Source::plan() {
  const control::Planner planner = planner_for(*options_);
  return observer_ ? observer_->plan(planner) : planner(Scope(dump_, options_->policy));
}

Cluster Source::bare(const Options& options) {
  Options unruled = options;
  unruled.policy.house = {};
  unruled.kubernetes.descheduling.reset();
  const auto platform = find_platform(options, terminal_host());
  if (!platform) return Source(unruled).cluster();
  if (!platform->leaves_details_out())
    return control::Observer(*platform, unruled.policy, io::SystemClock().now()).cluster();
  control::Observer observer(*platform, options.policy, io::SystemClock().now());
  static_cast<void>(observer.plan(planner_for(options)));
  Cluster cluster = control::Observer(*platform, unruled.policy, io::SystemClock().now()).cluster();
  cluster.gaps.push_back(fmt::format("the details of {}s that its plan had no reason to move", cluster.noun));
  return cluster;
}

}  // namespace evenkeel::cli
