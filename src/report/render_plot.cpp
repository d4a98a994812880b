#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/document.h"

namespace evenkeel::report {
namespace {

constexpr double kLeft = 50;
constexpr double kRight = 860;
constexpr double kTop = 20;
constexpr double kBottom = 220;

/// An axis that runs from one round number to another, and includes zero.
struct Axis {
  double low = 0;
  double high = 0;
  double step = 1;

  void cover(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void round() {
    high = std::max(high, low + 1e-3);
    const double decade = std::pow(10, std::floor(std::log10((high - low) / 4)));
    for (const double factor : {10, 5, 2, 1}) {
      if ((high - low) / (factor * decade) <= 7) step = factor * decade;
    }
    low = step * std::floor(low / step);
    high = step * std::ceil(high / step);
  }

  [[nodiscard]] double between(double from, double to, double value) const {
    return from + (to - from) * (value - low) / (high - low);
  }
  [[nodiscard]] int ticks() const { return static_cast<int>(std::lround((high - low) / step)); }
};

}  // namespace

std::string plot_html(const Plot& plot) {
  constexpr std::array kColours{"#2f7fb8", "#d39a1e", "#3c9a5f", "#c8452f", "#8a63b8", "#5b6b7a"};
  Axis across;
  Axis up;
  for (const Plot::Series& series : plot.series) {
    for (const Plot::Point& point : series.points) {
      across.cover(point.x);
      up.cover(point.y);
    }
  }
  across.round();
  up.round();
  const auto x = [&](double value) { return across.between(kLeft, kRight, value); };
  const auto y = [&](double value) { return up.between(kBottom, kTop, value); };
  const auto label = [](double at_x, double at_y, std::string_view anchor, const std::string& text) {
    return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>)", at_x, at_y, anchor,
                       html_escaped(text));
  };

  std::string drawing =
      label(kLeft, 10, "start", plot.y_label) + label(kRight, kBottom + 36, "end", plot.x_label);
  for (int tick = 0; tick <= up.ticks(); ++tick) {
    const double value = up.low + tick * up.step;
    drawing += fmt::format(R"(<path class="rule" d="M{} {:.0f}H{}"/>)", kLeft, y(value), kRight) +
               label(kLeft - 6, y(value) + 4, "end", fmt::format("{:g}", value));
  }
  for (int tick = 0; tick <= across.ticks(); ++tick) {
    const double value = across.low + tick * across.step;
    drawing += label(x(value), kBottom + 18, "middle", fmt::format("{:g}", value));
  }
  std::string legend;
  for (std::size_t at = 0; at < plot.series.size(); ++at) {
    const char* colour = kColours.at(at % kColours.size());
    std::string line;
    for (const Plot::Point& point : plot.series[at].points) {
      line += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
      if (point.label.empty()) continue;
      drawing += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x(point.x), y(point.y),
                             colour) +
                 label(x(point.x) + 4, y(point.y) + 18, "start", point.label);
    }
    drawing +=
        fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5"/>)", line, colour);
    if (!plot.series[at].name.empty())
      legend += fmt::format(R"( <b style="color:{}">— {}</b>)", colour, html_escaped(plot.series[at].name));
  }
  return fmt::format(
      R"(<h2>{0}</h2><p>{1}</p><svg class="plot" role="img" aria-label="{0}" viewBox="0 0 920 262">{2}</svg>)"
      "\n",
      html_escaped(plot.title), legend, drawing);
}

}  // namespace evenkeel::report
