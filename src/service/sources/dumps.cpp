#include "service/sources/dumps.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "formats/snapshot.h"
#include "io/limits.h"
#include "io/os/files.h"
#include "service/sources/platform_choice.h"

namespace evenkeel::service {
namespace {

/// Gives each item to the reader that recognises it. All items must go to the same one.
class Dispatcher {
 public:
  Dispatcher(const Configuration& configuration, const platform::Request& request)
      : configuration_(configuration),
        with_sections_(request.with_sections),
        how_to_save_(how_to_save(configuration.modules)),
        chatter_(chatter_of(configuration.modules)) {
    dialects_.push_back({.kind = {.remedy = formats::SnapshotReader::kRemedy}});
    for (const auto& module : configuration.modules) {
      if (auto kind = module->describe().dumps)
        dialects_.push_back({module.get(), std::move(*kind), module->dump_reader(request)});
    }
  }

  void read(io::ByteSource& source) {
    bool empty = true;
    try {
      io::read_pieces(source, chatter_, [&](const io::Piece& piece) {
        empty = false;
        take(source.name(), piece);
      });
    } catch (const io::NotData& error) {
      throw InputError(fmt::format("{} {}", error.what(), how_to_save_));
    }
    if (empty) throw InputError(fmt::format("{}: it holds no objects. {}", source.name(), how_to_save_));
  }

  Cluster finish(const std::string& files, bool whole, const platform::Say& say) {
    const auto lacks = [&](const std::string& what) {
      return InputError(fmt::format("{}: there are no {} in the input. {}", files, what, how_to_save_));
    };
    if (dialect_ == nullptr) throw lacks("objects");
    std::vector<config::Use> uses = configuration_.uses;
    std::erase_if(uses, [&](const config::Use& use) { return !use.topic && !with_sections_; });
    for (const std::string& warning : require_support(configuration_, uses, {dialect_->module, true}))
      say("evenkeel: warning: " + warning);
    Cluster cluster = dialect_->reader ? lowered(files) : snapshot_.take();
    if (whole && cluster.nodes.empty()) throw lacks("nodes");
    if (const std::string workloads = cluster.noun + "s";
        whole && std::ranges::count(cluster.gaps, workloads) > 0)
      throw lacks(workloads);
    return cluster;
  }

 private:
  /// The first one, which has neither module nor reader, stands for snapshots.
  struct Dialect {
    const platform::PlatformModule* module = nullptr;
    platform::DumpKind kind;
    std::unique_ptr<platform::DumpReader> reader;
  };

  void take(const std::string& file, const io::Piece& piece) {
    io::Json value;
    Dialect* dialect = nullptr;
    io::at_place(file, piece.line, remedy(), [&] {
      value = parser_.parse_padded(piece.text);
      dialect = dialect_of(piece, value);
    });
    if (dialect == nullptr) return;
    if (dialect_ != nullptr && dialect != dialect_) {
      throw InputError(
          fmt::format("{}:{}: this is not of the same platform or format as the input before it. "
                      "Give the files of one cluster only.",
                      file, piece.line));
    }
    dialect_ = dialect;
    io::at_place(file, piece.line, remedy(), [&] {
      if (dialect->reader) {
        dialect->reader->add(piece, value);
      } else {
        snapshot_.add(piece, value);
      }
      io::require_at_most(++objects_, io::kMostObjects, "objects");
    });
  }

  /// Returns null for the envelope of a list that does not say whose it is.
  Dialect* dialect_of(const io::Piece& piece, io::Json value) {
    if (formats::SnapshotReader::recognises(piece, value)) return &dialects_.front();
    if (piece.list_kind.starts_with("evenkeel."))
      throw InputError("this is evenkeel's own output, not a cluster");
    if (!value.is_object()) throw InputError("this is not an object");
    for (Dialect& dialect : dialects_) {
      if (dialect.reader && dialect.reader->recognises(value)) return &dialect;
    }
    if (piece.role == io::Piece::Role::kEnvelope) return nullptr;
    std::vector<std::string> items;
    for (const Dialect& dialect : dialects_) {
      if (dialect.reader) items.emplace_back(dialect.kind.item);
    }
    throw InputError("this is neither " + join(items, " nor "));
  }

  Cluster lowered(const std::string& files) {
    try {
      return dialect_->reader->finish();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}. {}", files, error.what(), remedy()));
    }
  }

  [[nodiscard]] std::string_view remedy() const {
    return dialect_ == nullptr ? how_to_save_ : dialect_->kind.remedy;
  }

  const Configuration& configuration_;
  bool with_sections_;
  std::string how_to_save_;
  io::Chatter chatter_;
  io::JsonParser parser_;
  std::vector<Dialect> dialects_;
  Dialect* dialect_ = nullptr;
  formats::SnapshotReader snapshot_;
  std::size_t objects_ = 0;
};

/// Other files are skipped, since a tool that dumps into a folder may put logs beside its dumps.
std::vector<std::string> dumps_in(const std::string& folder, const platform::Modules& modules) {
  std::vector<std::string> files = io::files_in(folder);
  std::erase_if(files, [](const std::string& file) {
    const std::string ending = lower_case(std::filesystem::path(file).extension().string());
    return std::ranges::count(spelt(".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".gz"), ending) == 0;
  });
  if (files.empty())
    throw InputError(
        fmt::format("{}: this folder holds no JSON or YAML file. {}", folder, how_to_save(modules)));
  return files;
}

std::string last_part_of(const std::string& path) {
  if (path == "-") return "standard input";
  const std::vector<std::string> parts = words_in(path, "/");
  return parts.empty() ? path : parts.back();
}

}  // namespace

std::string how_to_save(const platform::Modules& modules) {
  std::vector<std::string> commands;
  for (const auto& module : modules) {
    if (const auto kind = module->describe().dumps) commands.push_back(fmt::format("\"{}\"", kind->command));
  }
  return fmt::format("Save a cluster with {}.", join(commands, " or "));
}

io::Chatter chatter_of(const platform::Modules& modules) {
  std::vector<io::Chatter> parts;
  for (const auto& module : modules) {
    if (const auto kind = module->describe().dumps) parts.push_back(kind->chatter);
  }
  return io::merged(parts);
}

Cluster read_dumps(const Configuration& configuration, const platform::Request& request, bool whole,
                   const platform::Say& say, const Opener& open) {
  const std::vector<std::string>& paths = configuration.source.files;
  Dispatcher dispatcher(configuration, request);
  for (const std::string& path : paths) {
    const std::vector<std::string> files =
        path != "-" && io::is_folder(path) ? dumps_in(path, configuration.modules) : std::vector{path};
    for (const std::string& file : files) {
      io::ByteSource source = open(file);
      dispatcher.read(source);
    }
  }
  std::vector<std::string> names = paths;
  std::ranges::replace(names, std::string("-"), last_part_of("-"));
  Cluster cluster = dispatcher.finish(some_of(names), whole, say);
  if (cluster.name.empty()) cluster.name = last_part_of(paths.front());
  return cluster;
}

}  // namespace evenkeel::service
