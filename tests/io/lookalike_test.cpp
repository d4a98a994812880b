#include <fmt/core.h>

#include "io/json/json.h"
#include "search/random.h"
#include "support/dumps.h"
#include "support/expect.h"

namespace evenkeel::testing {
namespace {

std::string replica(std::string_view name, std::string_view size = "1") {
  return fmt::format(
      R"({{"name":"{}","say":"a \"b\" \\","spec":[{{"size":"{}"}},7,null,""],"pad":"{:x<300}"}})", name, size,
      "");
}

std::string spelt_out(io::Json value) {
  if (!value.is_object() && !value.is_array()) return fmt::format("<{}>", value.text());
  std::string text = "(";
  for (const io::Json part : value.is_object() ? value.members() : value.elements())
    text += fmt::format("{}={}", part.key(), spelt_out(part));
  return text + ")";
}

std::string outcome_of(io::JsonParser& parser, const std::string& text) {
  try {
    return spelt_out(parser.parse(text));
  } catch (const io::JsonError& error) {
    return error.what();
  }
}

TEST(Lookalikes, ReadAsTheyWouldWithAFreshParser) {
  constexpr std::string_view kBytes = "ab7\"\\:,{}] \n\x7f\xc3";
  search::Random random(1);
  io::JsonParser seasoned;
  for (int count = 0; count < 2000; ++count) {
    std::string text = replica("web-1");
    if (random.one_in(2)) static_cast<void>(seasoned.parse(text));
    for (std::uint32_t edits = 1 + random.below(3); edits > 0; --edits) {
      const std::size_t at = random.one_in(8) ? text.size() - random.below(4) : random.below(90);
      text.replace(at, random.below(3), random.below(2), kBytes[random.below(kBytes.size())]);
    }
    io::JsonParser fresh;
    ASSERT_EQ(outcome_of(seasoned, text), outcome_of(fresh, text)) << text;
  }
}

TEST(AJsonMemo, DecodesAgainOnlyIfSomethingThatWasReadHasChanged) {
  io::JsonParser parser;
  io::JsonMemo memo;
  std::vector<std::string> decoded;
  for (const std::string& text : {replica("a"), replica("bb"), replica("c", "2"), replica("d", "2"),
                                  replica("e"), replica(""), replica("\\u0066")}) {
    const io::Json root = parser.parse(text);
    memo.run(root, [&] {
      decoded.push_back((*root["spec"].elements().begin())["size"].string() +
                        (root["name"].is_blank() ? "?" : ""));
    });
  }
  EXPECT_THAT(decoded, ElementsAre("1", "2", "1", "1?", "1"));
}

TEST(PodsThatLookAlike, KeepTheirOwnNamesNodesAndRequests) {
  std::string dump = R"({"kind":"Node","metadata":{"name":"a"},"status":{"allocatable":{"cpu":"9"}}})"
                     R"({"kind":"Node","metadata":{"name":"b"},"status":{"allocatable":{"cpu":"9"}}})";
  for (const std::string_view pod : {"pa1", "qb1", "rb2", "sa2", "ta1"}) {
    dump += fmt::format(
        R"({{"kind":"Pod","metadata":{{"name":"{}","annotations":{{"pad":"{:x<300}"}}}},)"
        R"("spec":{{"nodeName":"{}","containers":[{{"resources":{{"requests":{{"cpu":"{}"}}}}}}]}}}})",
        pod[0], "", pod[1], pod[2]);
  }
  const Cluster cluster = read_text(dump);
  std::vector<std::string> pods;
  for (const WorkloadId id : cluster.workloads.ids()) {
    const Workload& pod = cluster.workloads[id];
    pods.push_back(fmt::format("{}{}{}", pod.name.back(), cluster.nodes[pod.node.value_or(NodeId{})].name,
                               cluster.profile_of(id).request(kCpu) / 1000));
  }
  EXPECT_THAT(pods, ElementsAre("pa1", "qb1", "rb2", "sa2", "ta1"));
  EXPECT_THAT(cluster.profiles, SizeIs(2));
}

}  // namespace
}  // namespace evenkeel::testing
