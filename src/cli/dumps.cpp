#include "cli/dumps.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cli/live_source.h"
#include "formats/snapshot.h"
#include "io/limits.h"
#include "io/os/files.h"
#include "io/os/machine.h"
#include "platforms/kubernetes/decode/chatter.h"
#include "platforms/kubernetes/decode/dump_reader.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/proxmox/chatter.h"
#include "platforms/proxmox/decode.h"

namespace evenkeel::cli {
namespace {

enum class Dialect : std::uint8_t { kUnknown, kKubernetes, kProxmox, kSnapshot };

Dialect dialect_of(const io::Piece& piece, io::Json value) {
  if (formats::SnapshotReader::recognises(piece, value)) return Dialect::kSnapshot;
  if (piece.list_kind.starts_with("evenkeel."))
    throw InputError("this is evenkeel's own output, not a cluster");
  if (!value.is_object()) throw InputError("this is not an object");
  if (kubernetes::DumpReader::recognises(value)) return Dialect::kKubernetes;
  if (proxmox::is_resource_row(value)) return Dialect::kProxmox;
  if (piece.role == io::Piece::Role::kEnvelope) return Dialect::kUnknown;
  throw InputError("this is neither a Kubernetes object nor a Proxmox VE resource");
}

class Reader {
 public:
  explicit Reader(const Options& options)
      : kubernetes_(io::unix_seconds(), options.kubernetes.descheduling.has_value()) {}
  void read(io::ByteSource& source) {
    bool empty = true;
    io::read_pieces(
        source, io::merged({kubernetes::chatter(), proxmox::chatter()}), [&](const io::Piece& piece) {
          empty = false;
          io::Json value;
          Dialect dialect = Dialect::kUnknown;
          io::at_place(source.name(), piece.line, remedy(), [&] {
            value = parser_.parse_padded(piece.text);
            dialect = dialect_of(piece, value);
          });
          if (dialect == Dialect::kUnknown) return;
          if (dialect_ != Dialect::kUnknown && dialect != dialect_) {
            throw InputError(
                fmt::format("{}:{}: this is not of the same platform or format as the input before it. "
                            "Give the files of one cluster only.",
                            source.name(), piece.line));
          }
          dialect_ = dialect;
          io::at_place(source.name(), piece.line, remedy(), [&] { add(piece, value); });
        });
    if (empty) throw InputError(fmt::format("{}: it holds no objects. {}", source.name(), kHowToSave));
  }

  Cluster finish(const std::string& files, bool whole, const Options& options) {
    const auto require = [&](bool given, std::string_view what) {
      if (!given)
        throw InputError(fmt::format("{}: there are no {} in the input. {}", files, what, kHowToSave));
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
    if (options.new_workload) {
      add_new_workload(*options.new_workload, kubernetes_.records());
      add_new_workload(*options.new_workload, proxmox_);
    }
    Cluster cluster;
    if (dialect_ == Dialect::kKubernetes) {
      try {
        cluster = kubernetes::lower(kubernetes_.records(), options.policy.surge,
                                    options.kubernetes.descheduling, io::unix_seconds());
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}. {}", files, error.what(), remedy()));
      }
    }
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
    io::require_at_most(++objects_, io::kMostObjects, "objects");
    io::require_at_most(proxmox_.nodes.size(), io::kMostNodes, "nodes");
    io::require_at_most(proxmox_.guests.size(), io::kMostWorkloads, "guests");
  }

  [[nodiscard]] std::string_view remedy() const {
    if (dialect_ == Dialect::kKubernetes) return kubernetes::DumpReader::kRemedy;
    if (dialect_ == Dialect::kProxmox) return proxmox::kRemedy;
    return dialect_ == Dialect::kSnapshot ? formats::SnapshotReader::kRemedy : kHowToSave;
  }

  io::JsonParser parser_;
  std::size_t objects_ = 0;
  Dialect dialect_ = Dialect::kUnknown;
  kubernetes::DumpReader kubernetes_;
  proxmox::Records proxmox_;
  formats::SnapshotReader snapshot_;
};

/// `kubectl cluster-info dump` puts containers' logs beside them.
std::vector<std::string> dumps_in(const std::string& folder) {
  std::vector<std::string> files = io::files_in(folder);
  std::erase_if(files, [](const std::string& file) {
    const std::string ending = lower_case(std::filesystem::path(file).extension().string());
    return std::ranges::count(spelt(".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".gz"), ending) == 0;
  });
  if (files.empty())
    throw InputError(fmt::format("{}: this folder holds no JSON or YAML file. {}", folder, kHowToSave));
  return files;
}

std::string last_part_of(const std::string& path) {
  if (path == "-") return "standard input";
  const std::vector<std::string> parts = words_in(path, "/");
  return parts.empty() ? path : parts.back();
}

}  // namespace

Cluster read_dumps(const std::vector<std::string>& paths, bool whole, const Options& options,
                   const Opener& open) {
  Reader reader(options);
  for (const std::string& path : paths) {
    const std::vector<std::string> files =
        path != "-" && io::is_folder(path) ? dumps_in(path) : std::vector{path};
    for (const std::string& file : files) {
      io::ByteSource source = open(file);
      try {
        reader.read(source);
      } catch (const io::NotData& error) {
        throw InputError(fmt::format("{} {}", error.what(), kHowToSave));
      }
    }
  }
  std::vector<std::string> names = paths;
  std::ranges::replace(names, std::string("-"), last_part_of("-"));
  Cluster cluster = reader.finish(some_of(names), whole, options);
  if (cluster.name.empty()) cluster.name = last_part_of(paths.front());
  return cluster;
}

}  // namespace evenkeel::cli
