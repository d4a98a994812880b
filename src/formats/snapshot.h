#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/documents.h"
#include "model/cluster.h"

/// A snapshot is the model itself, so it plans exactly as its source did and holds nothing else.
namespace evenkeel::formats {

inline constexpr std::string_view kSnapshotFormat = "evenkeel.snapshot/1";

[[nodiscard]] std::string snapshot_json(const Cluster& cluster);

/// Replaces every name and label value. It keeps their order, so the plan stays the same.
void anonymize(Cluster& cluster);

class SnapshotReader {
 public:
  static constexpr std::string_view kRemedy = "Save it again with evenkeel snapshot.";

  [[nodiscard]] static bool recognises(const io::Piece& piece, io::Json value) {
    return piece.list_kind.starts_with("evenkeel.snapshot/") ||
           (value.is_object() && value["record"].present());
  }
  /// Throws InputError for anything that would make the model inconsistent.
  void add(const io::Piece& piece, io::Json value);
  [[nodiscard]] Cluster take() { return std::move(cluster_); }

 private:
  void close(io::Json envelope);

  Cluster cluster_;
  std::int64_t records_ = 0;
  /// The position, in the order of record types, that the file has reached.
  std::size_t stage_ = 0;
  bool closed_ = false;
};

}  // namespace evenkeel::formats
