#include <fmt/core.h>

#include "base/text.h"
#include "config/catalog_file.h"
#include "config/options.h"

namespace evenkeel::config {
namespace {

constexpr std::int64_t kMostAddedNodes = 10'000;
constexpr std::int64_t kMostScaledReplicas = 200'000;

/// Returns the parts before and after the separator at `at`, neither of which may be empty.
std::pair<SettingValue, SettingValue> split_value(const SettingValue& value, std::size_t at,
                                                  std::string_view form) {
  const std::string text = value.text();
  if (at == std::string::npos || at == 0 || at + 1 == text.size())
    value.fail(fmt::format("write it like {}, not \"{}\"", form, text));
  return {value.with(text.substr(0, at)), value.with(text.substr(at + 1))};
}

void require_total(const SettingValue& given, const std::vector<Scenario::Counted>& entries,
                   std::int64_t most) {
  std::int64_t total = 0;
  for (const Scenario::Counted& entry : entries) total += entry.count;
  if (total > most) given.fail(fmt::format("ask for at most {} in all", grouped(most)));
}

void store_added_nodes(Scenario& scenario, const SettingValue& given) {
  scenario.add_nodes.clear();
  for (const SettingValue& word : given.each_word()) {
    const auto [count, like] = split_value(word, word.text().find(':'), "3:node-1 or 3:m5.large");
    scenario.add_nodes.push_back({like.text(), count.count(1, kMostAddedNodes)});
  }
  require_total(given, scenario.add_nodes, kMostAddedNodes);
}

void store_scaling(Scenario& scenario, const SettingValue& given) {
  scenario.scale.clear();
  for (const SettingValue& word : given.each_word()) {
    const auto [owner, count] = split_value(word, word.text().rfind('='), "shop/web=10");
    if (std::ranges::count(scenario.scale, owner.text(), &Scenario::Counted::name) > 0)
      word.fail(fmt::format("{} is given twice. Drop one", owner.text()));
    scenario.scale.push_back({owner.text(), count.count(0, kMostScaledReplicas)});
  }
  require_total(given, scenario.scale, kMostScaledReplicas);
}

void store_node_prices(Prices& prices, const SettingValue& given) {
  prices.nodes.clear();
  for (const SettingValue& word : given.each_word()) {
    const auto [node, price] = split_value(word, word.text().rfind('='), "pve1=0.35");
    prices.nodes.push_back({.patterns = {node.text()}, .price = price.money()});
  }
}

}  // namespace

Settings question_settings(PlanningOptions& options) {
  using enum Topic;
  using enum Shape;
  Prices& prices = options.policy.house.prices;
  return {
      {kHouse, "catalog", kValue, "FILE",
       "A CSV of machine types, with what each offers and its price for an hour",
       [&](const SettingValue& v) {
         prices.catalog = std::make_shared<const Catalog>(read_catalog(io::ByteSource::open(v.name())));
       }},
      {kHouse, "node-price", kList, "NODE=PRICE",
       "What an hour of a node costs, in which * stands for any text. Repeatable",
       [&](const SettingValue& v) { store_node_prices(prices, v); }},

      {kScenario,
       "lose",
       kList,
       "NODE",
       "This node is gone, or with LABEL=VALUE all those nodes. Repeatable",
       [&](const SettingValue& v) { options.scenario.lose = v.words(); },
       {.absence = "no loss"}},
      {kScenario, "add-nodes", kList, "N:NODE",
       "N empty nodes like that one, or of that type of --catalog. Repeatable",
       [&](const SettingValue& v) { store_added_nodes(options.scenario, v); }},
      {kScenario, "scale", kList, "OWNER=N", "The owner, such as shop/web, has N replicas. Repeatable",
       [&](const SettingValue& v) { store_scaling(options.scenario, v); }},
      {kScenario,
       "add-work",
       kList,
       "FILE",
       "The workloads of a manifest are waiting too. Repeatable",
       [&](const SettingValue& v) { options.scenario.add_work = v.texts; },
       {.needs = Feature::kManifests, .essential = true}},
  };
}

}  // namespace evenkeel::config
