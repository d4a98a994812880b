#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "io/yaml/yaml_tree.h"
#include "io/yaml/yaml_writer.h"

namespace evenkeel::io {
namespace {

TEST(YamlWriter, QuotesTextsThatWouldReadBackAsAnotherType) {
  const Yaml texts =
      yaml_texts({"web-0", "10m", "10", "1e3", "0x1f", "No", "null", "~", "", "08:00", "a: b"});
  EXPECT_EQ(write_yaml(texts), R"([web-0, 10m, "10", "1e3", "0x1f", "No", "null", "~", "", "08:00", "a: b"])"
                               "\n");
  EXPECT_TRUE(parse_yaml("file", write_yaml(texts)).at(0) == texts);
  EXPECT_EQ(
      write_yaml(yaml_list({yaml_bare("10"), yaml_bare("false"), yaml_bare("null"), yaml_text("\xFF")})),
      "[10, false, \"null\", \"\xEF\xBF\xBD\"]\n");
}

TEST(YamlWriter, WritesWhatWasReadInTheSameWords) {
  const std::string text =
      "a: 5\nb: \"5\"\nc:\nd: {}\nrules:\n- kind: pin\n  names: [x, \"é é\"]\n  more:\n    e: []\n";
  EXPECT_EQ(write_yaml(parse_yaml("file", text).at(0)), text);
}

TEST(EmbeddedYaml, HasTheLinesOfItsFileInABlockAndOtherwiseTheLineOfItsKey) {
  const Yaml outer =
      parse_yaml("file",
                 "# note\nblock: |\n\n  a: 1\n  b: 2\nquoted: \"a: 1\\nb: 2\"\nlate:\n  |\n  a: 1\n  b: 2\n")
          .at(0);
  EXPECT_EQ(parse_embedded_yaml(outer["block"]).at(0)["b"].place(), "file:5: b");
  EXPECT_EQ(parse_embedded_yaml(outer["quoted"]).at(0)["b"].place(), "file:6: b");
  EXPECT_EQ(parse_embedded_yaml(outer["late"]).at(0)["b"].place(), "file:10: b");
}

TEST(AbsentYamlKeys, HaveThePlaceOfTheNearestMap) {
  const Yaml document = parse_yaml("file", "a: 1\nb:\n  c: 2\n").at(0);
  EXPECT_FALSE(document["b"]["d"]["e"].present());
  EXPECT_EQ(document["b"]["d"]["e"].place(), "file:2: b.d.e");
}

}  // namespace
}  // namespace evenkeel::io
