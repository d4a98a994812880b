#include "platforms/kubernetes/decode/dump_reader.h"

#include <fmt/core.h>

#include "base/error.h"
#include "io/limits.h"
#include "platforms/kubernetes/decode/decode.h"

namespace evenkeel::kubernetes {
namespace {

constexpr std::size_t kMostUndecidedBytes = 1024 * io::kMebibyte;

std::string_view item_kind(std::string_view list_kind) {
  constexpr std::string_view kSuffix = "List";
  return list_kind.ends_with(kSuffix) ? list_kind.substr(0, list_kind.size() - kSuffix.size()) : "";
}

}  // namespace

bool DumpReader::recognises(io::Json value) {
  return value["metadata"].present() || value["apiVersion"].present() ||
         value["kind"].text().ends_with("List") || value["kind"].text() == "Status";
}

void DumpReader::add(const io::Piece& piece, io::Json value) {
  std::string_view kind = value["kind"].text();
  if (piece.role == io::Piece::Role::kEnvelope || kind.ends_with("List")) {
    close_list(piece, value);
    return;
  }
  if (kind == "Status") {
    throw InputError(
        fmt::format("this is the API server's refusal, not a dump: {}", value["message"].text()));
  }
  if (kind.empty() && piece.role == io::Piece::Role::kDocument) value.fail("\"kind\" is missing");
  if (kind.empty()) kind = item_kind(piece.list_kind);
  // Pods are recognised by their fields, because there are too many to hold back until the list's kind is
  // known.
  if (kind.empty() && value["spec"]["containers"].present()) kind = "Pod";
  if (kind.empty()) {
    io::require_at_most(undecided_bytes_ += piece.text.size(), kMostUndecidedBytes,
                        "bytes of items without a \"kind\"");
    undecided_.emplace_back(piece.text);
  } else {
    take(value, kind);
  }
}

void DumpReader::take(io::Json object, std::string_view kind) {
  if ((kind == "Node" || kind == "Namespace") && !is_custom(object["apiVersion"].text()))
    require_one_cluster(object["metadata"], kind);
  decode(object, kind, now_, records_);
  io::require_at_most(records_.nodes.size(), io::kMostNodes, "nodes");
  io::require_at_most(records_.pods.size(), io::kMostWorkloads, "pods");
}

void DumpReader::require_one_cluster(io::Json metadata, std::string_view kind) {
  const std::string_view uid = metadata["uid"].text();
  if (uid.empty()) return;
  const auto known = uids_.try_emplace(fmt::format("{} {}", kind, metadata["name"].text()), uid).first;
  if (known->second == uid) return;
  throw InputError(fmt::format("two clusters are mixed here: {} has the UID {}, and had {} before",
                               known->first, uid, known->second));
}

Records& DumpReader::records() {
  if (!undecided_.empty()) {
    throw InputError("the input has items without a \"kind\"");
  }
  return records_;
}

void DumpReader::close_list(const io::Piece& piece, io::Json envelope) {
  if (piece.role == io::Piece::Role::kItem) envelope.fail("a list inside a list is not supported");
  const std::string_view list_kind = envelope["kind"].text();
  // kubectl writes the kind after the items, so YAML that lacks it was cut off.
  if (piece.may_be_cut && !list_kind.ends_with("List")) {
    throw InputError("the list that starts here is cut off: it does not end with \"kind: List\"");
  }
  if (!envelope["metadata"]["continue"].text().empty()) {
    throw InputError("this is one page of a longer list: metadata.continue is set");
  }
  const std::string_view kind = item_kind(list_kind);
  if (kind.empty() && !undecided_.empty()) throw InputError("this list has items without a \"kind\"");
  records_.kinds.emplace(kind);
  io::JsonParser parser;
  for (const std::string& text : undecided_) take(parser.parse(text), kind);
  undecided_.clear();
  undecided_bytes_ = 0;
}

}  // namespace evenkeel::kubernetes
