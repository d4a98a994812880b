#include <fmt/core.h>

#include <algorithm>

#include "model/words.h"
#include "report/document.h"

namespace evenkeel::report {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2733; --soft: #5b6b7a; --paper: #fff; --track: #e8edf2;
  --fill: #2f7fb8; --high: #c8452f; --note: #d39a1e; }
@media (prefers-color-scheme: dark) { :root { --ink: #e2e8ee; --soft: #98a6b3; --paper: #14191f; --track: #27313b; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; } h2 { font-size: 1.1rem; margin-top: 2rem; } p { margin: .3rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { text-align: left; color: var(--soft); font-weight: 500; }
td, th { padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid var(--track); }
.bar { display: inline-block; width: 6rem; height: .7rem; margin-right: .5rem; background: var(--track); }
.bar i { display: block; height: 100%; background: var(--fill); } .bar i.high { background: var(--high); }
.charts { display: flex; flex-wrap: wrap; gap: 1rem; margin: 1rem 0; }
figure { flex: 1 1 20rem; margin: 0; } figcaption { color: var(--soft); }
svg { display: block; width: 100%; height: 9rem; background: var(--track); }
rect { fill: var(--fill); } rect.high { fill: var(--high); } rect:hover { fill: var(--ink); }
line { stroke: var(--high); stroke-dasharray: 4 4; vector-effect: non-scaling-stroke; }
.names { display: flex; color: var(--soft); font-size: .8rem; } .names span { flex: 1 1 0; text-align: center; }
dl div { border-left: 3px solid var(--note); padding-left: .8rem; margin: .7rem 0; }
.plot { height: auto; background: none; font-size: 12px; } text { fill: var(--soft); } .rule { stroke: var(--track); }
dt { font-weight: 600; } dd { margin: 0; }
</style>
)";

constexpr std::size_t kMostNamedColumns = 12;
constexpr std::size_t kMostSpacedColumns = 100;

double extent(Share share) { return static_cast<double>(std::clamp<Share>(share, 0, kFull)) / kPoint; }

struct HtmlWriter {
  Share limit;
  std::string out;

  void operator()(const Heading& heading) { out += "<h2>" + html_escaped(heading.text) + "</h2>\n"; }
  void operator()(const Paragraph& paragraph) { out += "<p>" + html_escaped(paragraph.text) + "</p>\n"; }

  void operator()(const Notes& notes) {
    out += "<dl>\n";
    for (const Note& note : notes.entries) {
      out += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", html_escaped(note.subject),
                         html_escaped(note.text));
    }
    out += "</dl>\n";
  }

  void operator()(const Grid& grid) {
    out += "<table><tr>";
    for (const std::string& title : grid.header) out += "<th>" + html_escaped(title) + "</th>";
    out += "</tr>\n";
    for (const auto& row : grid.rows) {
      out += "<tr>";
      for (const Cell& cell : row) {
        out += "<td>";
        if (cell.bar) {
          out += fmt::format(R"(<span class="bar"><i{} style="width:{:.0f}%"></i></span>)", mark(*cell.bar),
                             extent(*cell.bar));
        }
        out += html_escaped(cell.text) + "</td>";
      }
      out += "</tr>\n";
    }
    out += "</table>\n";
  }

  void operator()(const Plot& plot) { out += plot_html(plot); }

  void operator()(const Chart& chart) {
    if (chart.columns.empty()) return;
    const bool changes = chart.columns.front().after.has_value();
    out += "<div class=\"charts\">\n";
    draw(chart, changes ? " before" : "", false);
    if (changes) draw(chart, " after", true);
    out += "</div>\n";
  }

  [[nodiscard]] std::string_view mark(Share share) const { return share > limit ? " class=\"high\"" : ""; }

  void draw(const Chart& chart, std::string_view when, bool after) {
    const std::size_t count = chart.columns.size();
    const double gap = count <= kMostSpacedColumns ? 0.1 : 0;
    out += fmt::format(
        R"(<figure><figcaption>{0}{1}</figcaption><svg role="img" aria-label="{0}{1}" viewBox="0 0 {2} 100" )"
        R"(preserveAspectRatio="none" shape-rendering="crispEdges">)",
        html_escaped(chart.title), when, count);
    std::string names;
    double x = 0;
    for (const Chart::Column& column : chart.columns) {
      const Share share = after ? column.after.value_or(0) : column.before;
      out += fmt::format(
          R"(<rect{} x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}: {}</title></rect>)",
          mark(share), x + gap, 100 - extent(share), 1 - 2 * gap, extent(share), html_escaped(column.name),
          percent(share));
      if (count <= kMostNamedColumns) names += "<span>" + html_escaped(column.name) + "</span>";
      x += 1;
    }
    if (names.empty())
      names = fmt::format("<span>{} nodes, in order of load{}</span>", grouped(std::ssize(chart.columns)),
                          when.empty() ? "" : " before the plan");
    out += fmt::format(
        R"(<line x1="0" x2="{0}" y1="{1:.1f}" y2="{1:.1f}"><title>--max-load</title></line></svg><div class="names">{2}</div></figure>)",
        count, 100 - extent(limit), names);
    out += '\n';
  }
};

}  // namespace

std::string html_escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "&<>\"'";
  std::string safe;
  for (const char symbol : printable(text)) {
    if (kMarkup.find(symbol) == std::string_view::npos) {
      safe += symbol;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(symbol));
    }
  }
  return safe;
}

std::string as_html(const Document& document) {
  HtmlWriter writer{document.limit, fmt::format("{0}<title>{1}</title></head><body>\n<h1>{1}</h1>\n", kHead,
                                                html_escaped(document.title))};
  for (const auto& block : document.blocks) std::visit(writer, block);
  return writer.out + "</body></html>\n";
}

}  // namespace evenkeel::report
