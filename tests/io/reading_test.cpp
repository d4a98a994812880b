#include "formats/snapshot.h"
#include "io/documents.h"
#include "io/os/machine.h"
#include "platforms/simulated/simulated.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

std::string node_body() { return R"("metadata":{"name":"a"},"status":{"allocatable":{"cpu":"4"}})"; }

std::string pod_body(const std::string& cpu = "1") {
  return R"("metadata":{"name":"p"},"spec":{"nodeName":"a","containers":[{"resources":{"requests":{"cpu":")" +
         cpu + R"("}}}]})";
}

std::string json_list(const std::string& cpu = "1") {
  return "{\"apiVersion\":\"v1\",\"items\":[\n{\"kind\":\"Node\"," + node_body() + "},\n{\"kind\":\"Pod\"," +
         pod_body(cpu) + "}\n],\"kind\":\"List\"}";
}

constexpr std::string_view kYamlList = R"(apiVersion: v1
items:
- kind: Node
  metadata: {name: a}
  status:
    allocatable: &size
      cpu: 4
    capacity: *size
- kind: Pod
  metadata:
    name: p
    labels: ~
  spec:
    nodeName: a
    containers:
    - resources:
        requests:
          cpu: 1.0
kind: List)";

TEST(Dumps, ReadAlikeInEveryShapeThatKubectlAndTheApiGive) {
  const Cluster expected = read_text(json_list());
  EXPECT_EQ(expected.profile_of(WorkloadId{0}).request(kCpu), 1000);
  EXPECT_TRUE(read_text(std::string(kYamlList)) == expected);
  EXPECT_TRUE(
      read_text(json_list() + R"({"apiVersion":"longhorn.io/v1","kind":"Node","metadata":{"name":"a"}})") ==
      expected);
  EXPECT_TRUE(read_text("\xEF\xBB\xBF\r\n" + json_list() + json_list()) == expected);
  EXPECT_TRUE(read_text(R"({"kind":"NodeList","items":[{)" + node_body() + R"(}]} {"kind":"Pod",)" +
                        pod_body() + "}") == expected);
  EXPECT_TRUE(read_text(R"({"items":[{)" + node_body() + R"(}],"kind":"NodeList"}{"items":[{)" + pod_body() +
                        R"(}],"kind":"PodList"})") == expected);
}

TEST(Dumps, AreRefusedWhereverTheyAreCut) {
  for (const std::string& whole :
       {json_list(), std::string(kYamlList), formats::snapshot_json(simulated::demo_cluster())}) {
    const std::size_t end = whole.find_last_not_of('\n') + 1;
    const std::size_t stride = end / 300 + 1;
    for (std::size_t length = 0; length < end; length += stride) {
      EXPECT_THAT(error_from(whole.substr(0, length)), StartsWith("dump:")) << whole.substr(0, length);
    }
  }
}

TEST(BadInput, IsReportedWithFileLineObjectFieldAndRemedy) {
  EXPECT_THAT(
      error_from(json_list("1x")),
      AllOf(
          StartsWith(
              R"(dump:3: Pod default/p: spec.containers[0].resources.requests.cpu: "1x" is not a quantity)"),
          HasSubstr("kubectl get")));
}

TEST(BadInput, IsNeverTakenForASmallerCluster) {
  EXPECT_THAT(error_from(R"({"kind":"POD",)" + pod_body() + "}"), HasSubstr("no kind"));
  EXPECT_THAT(error_from(R"([{"type":"QEMU","node":"a","vmid":1}])"), HasSubstr("must be node, qemu or lxc"));
  EXPECT_THAT(error_from(json_list("-1")), HasSubstr("not a quantity"));
  EXPECT_THAT(error_from(json_list("1") + json_list("2")), HasSubstr("twice, with different content"));
  EXPECT_THAT(error_from(json_list() + "]"), HasSubstr("dump:4: expected"));
  EXPECT_THAT(error_from(R"({"kind":"PodList","metadata":{"continue":"x"},"items":[]})"),
              HasSubstr("one page"));
  EXPECT_THAT(error_from(R"({"kind":"Status","metadata":{},"message":"forbidden"})"), HasSubstr("forbidden"));
  EXPECT_THAT(error_from(R"({"kind":"Node",)" + node_body() + "}"), HasSubstr("no pods"));
  EXPECT_THAT(error_from(R"({"kind":"Pod",)" + pod_body() + "}"), HasSubstr("no nodes"));
  EXPECT_THAT(error_from(json_list() + R"([{"type":"node","node":"a"}])"), HasSubstr("same platform"));
  EXPECT_THAT(error_from(R"([{"type":"node","node":"a","status":"online","maxmem":"lots"}])"),
              HasSubstr("maxmem: must be a number"));
  EXPECT_THAT(error_from("kind: Node\nkind: Pod\n"), HasSubstr("dump:2: the key \"kind\" appears twice"));
  EXPECT_THAT(error_from("NAME STATUS\nnode-1 Ready\n"), HasSubstr("-o json"));
  EXPECT_THAT(error_from("a: " + std::string(500, '[')), HasSubstr("nests too deeply"));
}

TEST(TheSplitter, FindsItemsWhereverBlocksAndReadsBreakThem) {
  for (std::size_t shift = 0; shift < 70; ++shift) {
    const std::string item = R"({"a":")" + std::string(shift, 'x') + R"(\\\"}]\\","b":[{},"\\"],)" +
                             "\n\"c\":\"" + std::string(90, '}') + "\"}";
    std::string text = "[";
    text.append(item).append(",").append(item).append("]");
    std::size_t at = 0;
    io::ByteSource source("text", [&](char* into, std::size_t /*size*/) {
      const std::size_t count = text.copy(into, 1 + shift * 3, at);
      at += count;
      return count;
    });
    std::vector<std::pair<std::string, std::size_t>> found;
    io::read_pieces(source, {}, [&](const io::Piece& piece) { found.emplace_back(piece.text, piece.line); });
    EXPECT_THAT(found, ElementsAre(std::pair(item, 1), std::pair(item, 2)));
  }
}

TEST(Snapshots, AreRefusedWhenNewerOrInconsistent) {
  const auto edited = [](const std::string& from, const std::string& to) {
    std::string text = formats::snapshot_json(simulated::demo_cluster());
    return error_from(text.replace(text.find(from), from.size(), to));
  };
  EXPECT_THAT(edited("snapshot/1", "snapshot/2"), HasSubstr("newer evenkeel"));
  EXPECT_THAT(edited(R"("node":5)", R"("node":6)"), HasSubstr("node: must be from 0 to 5"));
  EXPECT_THAT(edited("ynynyn", "yn"), HasSubstr("must have 6 entries"));
  EXPECT_THAT(edited("node-2", "node-1"), HasSubstr("repeated or out of order"));
}

TEST(CpuQuotas, RoundUpAndMayBeUnlimited) {
  EXPECT_EQ(io::cores_in_quota("150000 100000"), 2);
  EXPECT_EQ(io::cores_in_quota("max 100000"), std::nullopt);
  EXPECT_EQ(io::cores_in_quota("-1 100000"), std::nullopt);
}

}  // namespace
}  // namespace evenkeel::testing
