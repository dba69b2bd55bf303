#include "parallel/pipeline.hpp"

#include <atomic>
#include <utility>
#include <vector>

#include "parallel/backoff.hpp"
#include "parallel/shares.hpp"

namespace scree {
namespace {

constexpr std::uint32_t no_pass = ~std::uint32_t{0} >> 1U;

}  // namespace

/// A node's progress is the number of the run, its next pass, and a bit that is set during a visit. A word from an
/// earlier run reads as no progress, so nothing is cleared between runs.
class Pipeline::Run {
 public:
  Run(Pipeline& pipeline, std::size_t workers)
      : pipeline_(pipeline), shares_(pipeline.layers_[0].nodes, workers), number_(++pipeline.runs_) {
    std::uint32_t visited = 0;
    for (const Layer& layer : pipeline.layers_) visited += layer.first_pass != no_pass ? layer.nodes : 0;
    unfinished_ = visited;
  }

  [[nodiscard]] std::uint32_t workers() const { return shares_.count(); }

  /// Returns when all nodes are finished, whoever else takes part.
  void work(std::uint32_t worker) try {
    std::uint32_t finished = 0;
    std::uint32_t visit = 0;
    for (Backoff backoff; !failed_.load(std::memory_order_relaxed);) {
      if (take_from(worker, finished)) {
        visit = 0;
        backoff = {};
        continue;
      }
      if (finished != 0) unfinished_.fetch_sub(std::exchange(finished, 0), std::memory_order_relaxed);
      if (unfinished_.load(std::memory_order_relaxed) == 0) return;
      if (take_from(shares_.visited_by(worker, visit + 1), finished)) {
        backoff = {};
      } else {
        visit = visit + 2 < shares_.count() ? visit + 1 : 0;
        backoff.pause(16);
      }
    }
  } catch (...) {
    failed_.store(true, std::memory_order_relaxed);
    throw;
  }

 private:
  [[nodiscard]] std::atomic_ref<std::uint64_t> word_of(std::uint32_t node) const {
    return std::atomic_ref(pipeline_.progress_[node].word);
  }

  [[nodiscard]] std::uint64_t word_for(std::uint32_t pass) const { return std::uint64_t{number_} << 32U | pass << 1U; }

  [[nodiscard]] std::uint32_t pass_in(std::uint64_t word, std::uint32_t node) const {
    if (word >> 32U != number_) return pipeline_.layers_[pipeline_.layer_of_[node]].first_pass;
    return static_cast<std::uint32_t>(word) >> 1U;
  }

  [[nodiscard]] std::uint32_t next_pass(std::uint32_t node) const {
    return pass_in(word_of(node).load(std::memory_order_acquire), node);
  }

  [[nodiscard]] bool is_ready(std::uint32_t node, std::uint32_t pass) const {
    return word_of(node).load(std::memory_order_relaxed) != (word_for(pass) | 1U) &&
           std::ranges::all_of(pipeline_.neighbours_of(node),
                               [&](std::uint32_t other) { return next_pass(other) > pass; });
  }

  /// The end of the nodes whose first tile is below `tile`.
  static std::uint32_t node_at(const Layer& layer, std::uint32_t tile) {
    return layer.first_node + (tile == 0 ? 0 : ((tile - 1) >> layer.shift) + 1);
  }

  /// Makes the earliest visit that is ready in a share. In a large share, several follow, to pay for the search.
  bool take_from(std::uint32_t share, std::uint32_t& finished) {
    std::uint32_t earliest = no_pass;
    std::uint32_t node = 0;
    std::uint32_t end = 0;
    for (const Layer& layer : pipeline_.layers_) {
      const std::uint32_t layer_end = node_at(layer, shares_.end(share));
      for (std::uint32_t each = node_at(layer, shares_.begin(share)); each < layer_end; ++each) {
        const std::uint32_t pass = next_pass(each);
        if (pass >= earliest || !is_ready(each, pass)) continue;
        earliest = pass;
        node = each;
        end = layer_end;
      }
    }
    const std::uint32_t most = (shares_.end(share) - shares_.begin(share)) / 8 + 1;
    std::uint32_t taken = 0;
    for (; node < end && taken < most; ++node) {
      if (!claim(node, earliest)) continue;
      const Pass& pass = pipeline_.passes_[earliest];
      pass.call(pass.visit.data(), node);
      word_of(node).store(word_for(pass.next), std::memory_order_release);
      finished += pass.next == no_pass ? 1 : 0;
      ++taken;
    }
    return taken != 0;
  }

  bool claim(std::uint32_t node, std::uint32_t pass) {
    std::uint64_t word = word_of(node).load(std::memory_order_acquire);
    return pass_in(word, node) == pass && word != (word_for(pass) | 1U) && is_ready(node, pass) &&
           word_of(node).compare_exchange_strong(word, word_for(pass) | 1U, std::memory_order_relaxed);
  }

  Pipeline& pipeline_;
  Shares shares_;
  std::uint32_t number_;
  std::atomic<bool> failed_{false};
  alignas(2 * cache_line) std::atomic<std::uint32_t> unfinished_{0};
};

void Pipeline::reset(std::uint32_t tiles, const Team& team) {
  needs_neighbours_ = tiles > 1 && (team.size() > 1 || team.recorder() != nullptr);
  passes_.clear();
  layers_.assign(1, {.nodes = tiles});
  layer_of_.assign(tiles, 0);
}

Pipeline::Layer Pipeline::add_layer(std::uint32_t shift) {
  const Layer layer{node_count(), ((layers_[0].nodes - 1) >> shift) + 1, shift};
  layer_of_.grow_to(layer.first_node + layer.nodes, static_cast<std::uint8_t>(layers_.size()));
  layers_.push_back(layer);
  return layer;
}

void Pipeline::connect(FunctionRef<std::span<const std::uint32_t>(std::uint32_t node)> earlier) {
  if (!needs_neighbours_) return;
  progress_.grow_to(node_count(), {});
  neighbour_ends_.assign(node_count(), 0);
  for (std::uint32_t node = layers_[0].nodes; node < node_count(); ++node) {
    const std::span<const std::uint32_t> others = earlier(node);
    neighbour_ends_[node] += static_cast<std::uint32_t>(others.size());
    for (const std::uint32_t other : others) ++neighbour_ends_[other];
  }
  std::uint32_t total = 0;
  for (std::uint32_t& end : neighbour_ends_) total += std::exchange(end, total);
  neighbours_.resize(total);
  for (std::uint32_t node = layers_[0].nodes; node < node_count(); ++node) {
    for (const std::uint32_t other : earlier(node)) {
      neighbours_[neighbour_ends_[node]++] = other;
      neighbours_[neighbour_ends_[other]++] = node;
    }
  }
}

std::span<const std::uint32_t> Pipeline::neighbours_of(std::uint32_t node) const {
  return {neighbours_.data() + (node == 0 ? 0 : neighbour_ends_[node - 1]), neighbours_.data() + neighbour_ends_[node]};
}

void Pipeline::run(std::string_view name, Team& team) {
  if (passes_.empty()) return;
  if (needs_neighbours_ && team.recorder() != nullptr) {
    record(name, *team.recorder());
  } else if (needs_neighbours_) {
    for (Layer& layer : layers_) layer.first_pass = no_pass;
    for (auto pass = static_cast<std::uint32_t>(passes_.size()); pass-- > 0;)
      passes_[pass].next = std::exchange(layers_[passes_[pass].layer].first_pass, pass);
    Run run(*this, team.size());
    team.for_each(name, run.workers(), [&](std::size_t share, std::size_t) { run.work(share); });
  } else {
    for (const Pass& pass : passes_) {
      const Layer& layer = layers_[pass.layer];
      team.for_each(name, layer.nodes, [&](std::size_t i, std::size_t) {
        pass.call(pass.visit.data(), layer.first_node + static_cast<std::uint32_t>(i));
      });
    }
  }
  passes_.clear();
}

void Pipeline::record(std::string_view name, TaskRecorder& recorder) const {
  recorder.time_stage(name, layers_[0].nodes, /*keeps_memory=*/true, [&](TracedStage& stage) {
    const auto each_visit = [&](const auto& work) {
      for (const Pass& pass : passes_) {
        const Layer& layer = layers_[pass.layer];
        for (std::uint32_t i = 0; i < layer.nodes; ++i) work(pass, layer.first_node + i, i << layer.shift);
      }
    };
    each_visit([&](const Pass& pass, std::uint32_t node, std::uint32_t tile) {
      recorder.time_task(tile, [&] { pass.call(pass.visit.data(), node); });
    });

    std::vector<std::uint32_t> last_task(node_count(), no_pass);
    std::uint32_t task = 0;
    each_visit([&](const Pass&, std::uint32_t node, std::uint32_t) {
      std::vector<std::uint32_t>& waits = stage.tasks[task].waits_for;
      waits.reserve(neighbours_of(node).size() + 1);
      for (const std::uint32_t other : neighbours_of(node)) {
        if (last_task[other] != no_pass) waits.push_back(last_task[other]);
      }
      if (last_task[node] != no_pass) waits.push_back(last_task[node]);
      last_task[node] = task++;
    });
  });
}

}  // namespace scree
