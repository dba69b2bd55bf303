#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string_view>

#include "scree/error.hpp"
#include "scree/projection.hpp"

namespace scree {
namespace {

/// More cores pay while twice as many are at least this much faster.
constexpr double worthwhile_gain = 1.25;

/// Two or three significant digits, without an exponent.
std::string figure(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const int decimals = value > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(value))), 0, 6) : 0;
  text << std::fixed << std::setprecision(value >= 10 && value < 100 ? 1 : decimals) << value;
  return text.str();
}

std::string in_ms(double seconds) { return figure(1000 * seconds) + " ms"; }

std::string cores_in_words(int cores) { return std::to_string(cores) + (cores == 1 ? " core" : " cores"); }

/// The fewest cores that no higher count beats by the worthwhile gain for each doubling.
const Projection& last_that_pays(std::span<const Projection> all) {
  return *std::ranges::find_if(all, [&](const Projection& few) {
    return std::ranges::none_of(all, [&](const Projection& many) {
      const double doublings = std::log2(static_cast<double>(many.cores) / few.cores);
      return doublings > 0 && few.frame.seconds > many.frame.seconds * std::pow(worthwhile_gain, doublings);
    });
  });
}

std::string gain_in_words(const Projection& projection) {
  return figure(projection.frame.speed_up()) + " times as fast as one, at " + in_ms(projection.frame.seconds) +
         " a frame";
}

std::string where_cores_stop_paying(std::span<const Projection> all) {
  const Projection& last = last_that_pays(all);
  const Projection& most = all.back();
  if (most.cores == 1) return "One core takes " + in_ms(most.frame.seconds) + " a frame.";
  if (&last == &most)
    return "More cores still pay at " + std::to_string(most.cores) + ", which are " + gain_in_words(most) + ".";
  const std::string beyond = std::to_string(most.cores) + " are " + gain_in_words(most) + ".";
  if (last.cores == 1) return "More than one core does not pay: " + beyond;
  return "More cores stop paying beyond " + std::to_string(last.cores) + ", which are " + gain_in_words(last) + "; " +
         beyond;
}

std::string what_limits(const Projection& projection) {
  struct Cause {
    double LostTime::*seconds;
    std::string_view words;
  };
  constexpr std::array<Cause, 5> causes{{{&LostTime::serial_work, "serial work"},
                                         {&LostTime::too_few_tasks, "too few tasks"},
                                         {&LostTime::waiting, "waiting"},
                                         {&LostTime::moving_data, "moving data between cores"},
                                         {&LostTime::bandwidth, "memory bandwidth"}}};
  if (!(projection.frame.lost.total() > 0) || projection.phases.empty()) return {};
  const ProjectedTime& phase =
      *std::ranges::max_element(projection.phases, {}, [](const ProjectedTime& each) { return each.lost.total(); });
  const Cause& cause =
      *std::ranges::max_element(causes, {}, [&](const Cause& each) { return phase.lost.*each.seconds; });
  return " On " + cores_in_words(projection.cores) + " the limit is the phase \"" + phase.name + "\", which wastes " +
         std::to_string(std::lround(100 * phase.lost.total() / projection.frame.seconds)) +
         "% of the frame, mostly through " + std::string(cause.words) + ".";
}

std::string fewest_within(std::span<const Projection> all, double budget) {
  const auto enough = std::ranges::find_if(all, [&](const Projection& each) { return each.p99_seconds <= budget; });
  if (enough != all.end()) {
    return " A budget of " + in_ms(budget) + " needs " + cores_in_words(enough->cores) +
           ": 99 frames in 100 then take at most " + in_ms(enough->p99_seconds) + ", and the worst " +
           in_ms(enough->worst_seconds) + ".";
  }
  const Projection& best = *std::ranges::min_element(all, {}, &Projection::p99_seconds);
  return " No number of cores up to " + std::to_string(all.back().cores) + " meets a budget of " + in_ms(budget) +
         ": at best, 99 frames in 100 take at most " + in_ms(best.p99_seconds) + ".";
}

}  // namespace

std::string conclusion(std::span<const Projection> projections, std::optional<double> budget_seconds) {
  if (projections.empty()) throw Error("projections: must not be empty");
  if (budget_seconds && !(*budget_seconds > 0)) throw Error("budget_seconds: must be above 0");
  return where_cores_stop_paying(projections) + what_limits(projections.back()) +
         (budget_seconds ? fewest_within(projections, *budget_seconds) : "");
}

}  // namespace scree
