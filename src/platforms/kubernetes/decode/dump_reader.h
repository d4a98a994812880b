#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/documents.h"
#include "platforms/kubernetes/decode/records.h"

namespace evenkeel::kubernetes {

/// Collects the objects of kubectl's output and of the API's own lists.
class DumpReader {
 public:
  static constexpr std::string_view kRemedy =
      "Correct it, or save the cluster again with: kubectl get nodes,pods,pdb,pvc,pv,csinodes,namespaces -A "
      "-o json";

  DumpReader(std::int64_t now, bool keeps_lives) : now_(now) { records_.keeps_lives = keeps_lives; }

  /// Whether a piece is from Kubernetes.
  [[nodiscard]] static bool recognises(io::Json value);
  void add(const io::Piece& piece, io::Json value);
  /// Throws InputError if items are left whose kind never came.
  [[nodiscard]] Records& records();

 private:
  void take(io::Json object, std::string_view kind);
  void require_one_cluster(io::Json metadata, std::string_view kind);
  void close_list(const io::Piece& piece, io::Json envelope);

  std::int64_t now_;
  Records records_;
  /// Items without a kind, from a list that gives its own only after them.
  std::vector<std::string> undecided_;
  std::size_t undecided_bytes_ = 0;
  /// Of nodes and namespaces, by kind and name.
  std::map<std::string, std::string> uids_;
};

}  // namespace evenkeel::kubernetes
