#include "parallel/replay.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "parallel/shares.hpp"

namespace scree {

/// A core takes the earliest ready task of its own share. If there is none, it looks through the other shares in turn
/// and steals: from the back in a plain stage, and from the front where tasks wait for each other. Looking takes time,
/// in which the owner may come to the task itself.
class StageReplay::Cores {
 public:
  Cores(const StageReplay& replay, std::size_t cores, const Costs& costs)
      : replay_(replay),
        tasks_(replay.stage_.tasks),
        costs_(costs),
        cores_(static_cast<double>(cores)),
        shares_(replay.stage_.blocks, cores),
        ready_(shares_.count()),
        ready_seconds_(shares_.count()),
        busy_until_(shares_.count()),
        is_idle_(shares_.count(), 1),
        idle_count_(shares_.count()),
        runs_(tasks_.size()) {}

  Result run() {
    for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
      runs_[task].waits = tasks_[task].waits_for.size();
      if (runs_[task].waits == 0) make_ready(task);
    }
    deal();
    while (!running_.empty()) {
      result_.seconds = running_.top().first;
      while (!running_.empty() && running_.top().first == result_.seconds) {
        finish(running_.top().second);
        running_.pop();
      }
      deal();
    }
    return result_;
  }

 private:
  struct TaskRun {
    std::size_t waits = 0;
    std::uint32_t core = 0;
    double end = 0;
  };

  void make_ready(std::uint32_t task) {
    const std::uint32_t owner = shares_.owner_of(tasks_[task].block);
    std::deque<std::uint32_t>& share = ready_[owner];
    ready_seconds_[owner] += tasks_[task].seconds;
    share.insert(std::upper_bound(share.begin(), share.end(), task), task);
    ++ready_count_;
  }

  void finish(std::uint32_t task) {
    is_idle_[runs_[task].core] = 1;
    ++idle_count_;
    for (std::uint32_t i = replay_.first_follower_[task]; i < replay_.first_follower_[task + 1]; ++i) {
      const std::uint32_t follower = replay_.followers_[i];
      runs_[follower].waits -= 1;
      if (runs_[follower].waits == 0) make_ready(follower);
    }
  }

  /// Gives ready tasks to idle cores: to those first that would find them soonest.
  void deal() {
    idle_.clear();
    for (std::uint32_t core = 0; core < shares_.count() && ready_count_ != 0; ++core) {
      if (is_idle_[core] != 0) idle_.push_back(core);
    }
    for (std::uint32_t visit = 0; visit < shares_.count() && ready_count_ != 0 && idle_count_ != 0; ++visit) {
      for (const std::uint32_t core : idle_) {
        if (is_idle_[core] != 0 && finds_task(shares_.visited_by(core, visit), visit)) start(core, visit);
      }
    }
  }

  /// To look at a share is half of a signal: the read, without the write.
  [[nodiscard]] double time_of_visit(std::uint32_t visit) const { return result_.seconds + visit * costs_.signal / 2; }
  [[nodiscard]] bool takes_from_back(std::uint32_t visit) const { return visit != 0 && !replay_.has_waits(); }

  [[nodiscard]] bool finds_task(std::uint32_t owner, std::uint32_t visit) const {
    if (ready_[owner].empty()) return false;
    if (visit == 0) return true;
    const double before_it = takes_from_back(visit) ? ready_seconds_[owner] - tasks_[ready_[owner].back()].seconds : 0;
    return time_of_visit(visit) <= busy_until_[owner] + before_it;
  }

  void start(std::uint32_t core, std::uint32_t visit) {
    const std::uint32_t owner = shares_.visited_by(core, visit);
    std::deque<std::uint32_t>& share = ready_[owner];
    const std::uint32_t index = takes_from_back(visit) ? share.back() : share.front();
    takes_from_back(visit) ? share.pop_back() : share.pop_front();
    ready_seconds_[owner] -= tasks_[index].seconds;
    --ready_count_;
    is_idle_[core] = 0;
    --idle_count_;

    const TracedTask& task = tasks_[index];
    double begin = time_of_visit(visit);
    double from_others = 0;
    for (const std::uint32_t earlier : task.waits_for) {
      if (runs_[earlier].core == core) continue;
      begin = std::max(begin, runs_[earlier].end + costs_.signal);
      from_others += 1 / static_cast<double>(task.waits_for.size());
    }
    // A stolen block's memory comes to the thief, and later goes back to its owner.
    const double trips = !replay_.stage_.keeps_memory ? 1 - 1 / cores_ : visit != 0 ? 2 : 0;
    const double moving = costs_.byte * (trips * (task.bytes - task.shared_bytes) + from_others * task.shared_bytes);
    result_.moving_seconds += moving;
    runs_[index] = {.core = core, .end = begin + moving + task.seconds};
    busy_until_[core] = runs_[index].end;
    running_.emplace(runs_[index].end, index);
  }

  using End = std::pair<double, std::uint32_t>;

  const StageReplay& replay_;
  const std::vector<TracedTask>& tasks_;
  Costs costs_;
  double cores_;
  Shares shares_;
  std::vector<std::deque<std::uint32_t>> ready_;  ///< by share, ascending
  std::vector<double> ready_seconds_;             ///< by share
  std::vector<double> busy_until_;                ///< by core
  std::size_t ready_count_ = 0;
  std::vector<std::uint8_t> is_idle_;
  std::size_t idle_count_;
  std::vector<std::uint32_t> idle_;
  std::vector<TaskRun> runs_;
  std::priority_queue<End, std::vector<End>, std::greater<>> running_;
  Result result_;
};

StageReplay::StageReplay(const TracedStage& stage) : stage_(stage), first_follower_(stage.tasks.size() + 1) {
  for (const TracedTask& task : stage.tasks) {
    for (const std::uint32_t earlier : task.waits_for) ++first_follower_[earlier];
  }
  std::partial_sum(first_follower_.begin(), first_follower_.end(), first_follower_.begin());
  followers_.resize(first_follower_.back());
  for (std::uint32_t task = 0; task < stage.tasks.size(); ++task) {
    for (const std::uint32_t earlier : stage.tasks[task].waits_for) followers_[--first_follower_[earlier]] = task;
  }
}

StageReplay::Result StageReplay::on(std::size_t cores, const Costs& costs) const {
  return Cores(*this, cores, costs).run();
}

}  // namespace scree
