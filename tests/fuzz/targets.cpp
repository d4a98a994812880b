#include "fuzz/targets.h"

#include <stdexcept>

#include "base/host_list.h"
#include "cli/options.h"
#include "formats/job_log.h"
#include "formats/snapshot.h"
#include "io/decoding.h"
#include "io/json/json_writer.h"
#include "io/time.h"
#include "io/weekly.h"
#include "model/policy.h"
#include "platforms/kubernetes/decode/chatter.h"
#include "platforms/kubernetes/decode/dump_reader.h"
#include "platforms/kubernetes/decode/quantity.h"
#include "platforms/kubernetes/lower/lower.h"
#include "platforms/proxmox/chatter.h"
#include "platforms/proxmox/decode.h"
#include "platforms/proxmox/lower.h"
#include "platforms/registry.h"
#include "platforms/slurm/state.h"

namespace evenkeel::testing {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <typename Value>
Value taken(const std::optional<Value>& value) {
  if (!value) throw InputError("refused");
  return *value;
}

void quantities(const std::string& input) {
  const Amount amount =
      kubernetes::to_amount("cpu", std::max<kubernetes::Nanos>(0, taken(kubernetes::parse_quantity(input))));
  require(amount >= 0 && amount <= kLargestAmount, "an amount is out of range");
}

void durations(const std::string& input) {
  require(taken(io::parse_duration(input)) >= 0, "a duration is negative");
}

void weekly_times(const std::string& input) {
  static_cast<void>(taken(io::Weekly::parse(input)).contains(1'800'000'000));
}

void selectors(const std::string& input) {
  const Selector selector = parse_selector(input);
  require(!selects(selector, {{"a", "1"}}) || !describe(selector).empty(), "a selector has no description");
}

/// The input is both a guest's tags and one line of its configuration.
void tags(const std::string& input) {
  io::JsonParser parser;
  proxmox::Records records;
  proxmox::decode(parser.parse(R"({"type":"node","node":"a","status":"online","maxmem":9,"mem":1,"cpu":0})"),
                  records);
  for (const char* id : {"qemu/1", "qemu/2"}) {
    const io::OrderedJson row = {
        {"type", "qemu"}, {"id", id}, {"node", "a"}, {"status", "running"}, {"tags", input}};
    proxmox::decode(parser.parse(io::compact(row)), records);
  }
  require(proxmox::lower(records, {}).workloads.size() == 2, "a guest is lost");
  for (const char* key : {"scsi0", "mp0", "net0", "cpu", "hostpci0", "machine"})
    static_cast<void>(proxmox::decode_config(parser.parse(io::compact({{key, input}})), key[1] == 'p'));
}

void host_lists(const std::string& input) { static_cast<void>(expand_hosts(input)); }

/// The outputs of nodes, queue, jobs and the rest, with a form feed after each.
void slurm_output(const std::string& input) {
  std::string_view rest = input;
  const auto next = [&] {
    const std::string_view part = rest.substr(0, rest.find('\f'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
  };
  slurm::Records records{.nodes = slurm::parse_nodes(next())};
  const std::string_view queue = next();
  records.jobs = slurm::parse_jobs(queue, next());
  slurm::parse_partitions(next(), records);
  slurm::parse_reservations(next(), records);
  slurm::parse_config(next(), records);
  static_cast<void>(batch::lower(slurm::state_of(records), slurm::kNaming, 0));
}

io::ByteSource source_of(const std::string& input) {
  return io::decoded(io::ByteSource::of_text("input", input));
}

void job_logs(const std::string& input) {
  io::ByteSource source = source_of(input);
  require(!formats::read_job_log(source).jobs.empty(), "an empty log was taken");
}

/// The pieces may not depend on where reads end.
void splitter(const std::string& input) {
  const auto pieces = [&](std::size_t most) {
    io::ByteSource source("input", [&, at = std::size_t{0}](char* into, std::size_t size) mutable {
      const std::size_t count = input.copy(into, std::min(size, most), at);
      at += count;
      return count;
    });
    std::vector<std::pair<std::string, std::size_t>> found;
    io::read_pieces(source, io::merged({kubernetes::chatter(), proxmox::chatter()}),
                    [&](const io::Piece& piece) { found.emplace_back(piece.text, piece.line); });
    return found;
  };
  require(pieces(input.size()) == pieces(1), "the pieces differ");
}

void read_objects(const std::string& input, const std::function<void(const io::Piece&, io::Json)>& take) {
  io::ByteSource source = source_of(input);
  io::JsonParser parser;
  io::read_pieces(source, io::merged({kubernetes::chatter(), proxmox::chatter()}),
                  [&](const io::Piece& piece) { take(piece, parser.parse_padded(piece.text)); });
}

void dumps(const std::string& input) {
  kubernetes::DumpReader reader(0, true);
  read_objects(input, [&](const io::Piece& piece, io::Json value) { reader.add(piece, value); });
  static_cast<void>(kubernetes::lower(reader.records(), true, std::nullopt, 0));
}

void snapshots(const std::string& input) {
  formats::SnapshotReader reader;
  read_objects(input, [&](const io::Piece& piece, io::Json value) { reader.add(piece, value); });
}

void configurations(const std::string& input) {
  static const cli::Options defaults({platforms::all_modules});
  static_cast<void>(config::config_yaml(config::read_config("input", input, defaults.shared.catalogue)));
}

}  // namespace

std::vector<FuzzTarget> fuzz_targets() {
  return {{"quantities", quantities},
          {"durations", durations},
          {"weekly-times", weekly_times},
          {"selectors", selectors},
          {"tags", tags},
          {"host-lists", host_lists},
          {"slurm-output", slurm_output},
          {"job-logs", job_logs},
          {"splitter", splitter},
          {"dumps", dumps},
          {"snapshots", snapshots},
          {"configurations", configurations}};
}

bool feed(const FuzzTarget& target, const std::string& input) {
  try {
    target.feed(input);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const PolicyError&) {
    return false;
  }
}

}  // namespace evenkeel::testing
