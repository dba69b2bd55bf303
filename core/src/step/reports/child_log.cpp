#include "step/reports/child_log.hpp"

#include <algorithm>

#include "step/reports/pair_sets.hpp"

namespace scree {

void ChildLog::reserve(std::size_t began, std::size_t ended, bool has_compounds) {
  began_.reserve(began);
  ended_.reserve(ended);
  if (!has_compounds) return;
  origins_.reserve(origins_.size() + began);
  forces_.reserve(began);
  joining_.reserve(began);
}

ChildPair ChildLog::origin_of(const BodyPairEvent& pair) const {
  const Origin* const found = std::ranges::lower_bound(origins_, pair, {}, &Origin::pair);
  return found != origins_.end() && found->pair == pair ? found->children : ChildPair{};
}

void ChildLog::record(std::span<const BodyPairEvent> began, std::span<const BodyPairEvent> ended,
                      std::span<const ContactPoint> points) {
  ended_.clear();
  for (const BodyPairEvent& pair : ended) ended_.push_back(origin_of(pair));
  if (std::ranges::any_of(ended_, [](const ChildPair& children) { return children != ChildPair{}; }))
    origins_.edit_all().erase_if([&](const Origin& origin) { return std::ranges::binary_search(ended, origin.pair); });

  began_.assign(began.size(), {});
  if (began.empty() || points.empty()) return;
  forces_.assign(began.size(), -1);
  for (const ContactPoint& point : points) {
    const BodyPairEvent pair{point.a, point.b};
    const auto i = static_cast<std::size_t>(std::ranges::lower_bound(began, pair) - began.begin());
    if (i == began.size() || began[i] != pair || point.normal_force <= forces_[i]) continue;
    forces_[i] = point.normal_force;
    began_[i] = {point.child_a, point.child_b};
  }
  joining_.clear();
  for (std::size_t i = 0; i < began.size(); ++i) {
    if (began_[i] != ChildPair{}) joining_.push_back({began[i], began_[i]});
  }
  if (!joining_.empty()) merge_into(origins_.edit_all(), joining_);
}

}  // namespace scree
