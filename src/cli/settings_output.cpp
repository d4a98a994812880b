#include <array>

#include "cli/setting.h"

namespace evenkeel::cli {
namespace {

constexpr auto kFormats = spelt("text", "json", "markdown", "html");

void store_out(Options& options, const SettingValue& given) { options.out = given.text(); }

using enum Topic;
using enum Shape;

constexpr std::array kOutputSettings{
    Setting{kReportOutput, "output,o", kValue, "text|json|markdown|html", "What to print",
            [](Options& o, const SettingValue& v) { o.output = static_cast<Output>(v.choice(kFormats)); }},
    Setting{kPlainOutput, "output,o", kValue, "text|json", "What to print",
            [](Options& o, const SettingValue& v) {
              o.output = static_cast<Output>(v.choice(std::span(kFormats).first(2)));
            }},
    Setting{kPlanFile, "out", kValue, "FILE",
            "Also save the plan: as JSON, or as a report if FILE ends in .html or .md", store_out},
    Setting{kPlanFile, "detailed-exitcode", kToggle, "", "Exit 2 if the plan has actions",
            [](Options& o, const SettingValue& v) { o.detailed_exit_code = v.flag(); }},
    Setting{kSnapshotFile, "out", kValue, "FILE", "Write to FILE instead of standard output", store_out},
    Setting{kSnapshotFile, "anonymize", kToggle, "", "Replace every name and label value",
            [](Options& o, const SettingValue& v) { o.anonymize = v.flag(); }},
    Setting{kHistory, "last", kValue, "N", "Show so many actions [50]",
            [](Options& o, const SettingValue& v) { o.last = v.count(1, 1'000'000'000); }},
};

}  // namespace

std::span<const Setting> output_settings() { return kOutputSettings; }

}  // namespace evenkeel::cli
