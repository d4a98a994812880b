#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/documents.h"
#include "platforms/kubernetes/decode/records.h"

/// Reads saved Kubernetes clusters. A dump arrives piece by piece, so that a large one is never in memory
/// whole.
namespace evenkeel::kubernetes {

/// Collects the objects of kubectl's output and of the API's own lists.
class DumpReader {
 public:
  static constexpr std::string_view kRemedy =
      "Correct it, or save the cluster again with: kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A "
      "-o json";

  DumpReader(std::int64_t now, bool keeps_lives) : now_(now) { records_.keeps_lives = keeps_lives; }

  /// Returns whether a piece of a dump looks like a Kubernetes object or list.
  [[nodiscard]] static bool recognises(io::Json value);
  /// Takes one document, list item or list envelope. Throws InputError if it is malformed, is an error from
  /// the API server, or shows that the dump is incomplete or mixes clusters.
  void add(const io::Piece& piece, io::Json value);
  /// Returns all that was read. Throws InputError if items are left whose kind was never given.
  [[nodiscard]] Records& records();

 private:
  void take(io::Json object, std::string_view kind);
  void require_one_cluster(io::Json metadata, std::string_view kind);
  void close_list(const io::Piece& piece, io::Json envelope);

  std::int64_t now_;
  Records records_;
  /// Holds the items without a kind, from a list that names its own kind only after them.
  std::vector<std::string> undecided_;
  std::size_t undecided_bytes_ = 0;
  /// Holds the UIDs of nodes and namespaces by kind and name, to notice dumps of two clusters.
  std::map<std::string, std::string> uids_;
};

}  // namespace evenkeel::kubernetes
