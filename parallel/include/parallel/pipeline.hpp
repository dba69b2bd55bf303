#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>

#include "parallel/buffer.hpp"
#include "parallel/function_ref.hpp"
#include "parallel/team.hpp"

namespace scree {

/// Runs a series of passes with no barrier between them, and with the same result as if there were one.
///
/// The data is divided among *nodes*, which come in *layers*. A pass visits each node of one layer. Nodes that share
/// data are *neighbours*, and are never in the same layer. A visit waits only until the node's neighbours have had all
/// their earlier passes.
///
/// Layer 0 has a node for each tile. Any other has one for each run of 2^shift tiles, and belongs with those tiles.
class Pipeline {
 public:
  explicit Pipeline(Memory* memory)
      : layers_(memory),
        layer_of_(memory),
        neighbour_ends_(memory),
        neighbours_(memory),
        progress_(memory),
        passes_(memory) {}

  struct Layer {
    std::uint32_t first_node = 0;
    std::uint32_t nodes = 0;
    std::uint32_t shift = 0;
    std::uint32_t first_pass = 0;  ///< in the present run
  };

  /// Leaves only layer 0, and no passes.
  void reset(std::uint32_t tiles, const Team& team);
  /// One thread takes the passes in order, and has no use for them.
  [[nodiscard]] bool needs_neighbours() const { return needs_neighbours_; }
  Layer add_layer(std::uint32_t shift);
  [[nodiscard]] std::size_t layer_count() const { return layers_.size(); }
  [[nodiscard]] std::uint32_t node_count() const { return static_cast<std::uint32_t>(layer_of_.size()); }

  /// Call this after the last layer. `earlier(node)` lists a node's neighbours in lower layers, each once.
  void connect(FunctionRef<std::span<const std::uint32_t>(std::uint32_t node)> earlier);

  /// Adds a pass, which will call a copy of visit(node). Whatever that refers to must last until `run`.
  template <class Visit>
  void queue(std::size_t layer, const Visit& visit) {
    static_assert(std::is_trivially_copyable_v<Visit> && sizeof(Visit) <= sizeof(Pass::visit));
    Pass& pass = passes_.extend(1)[0];
    pass.layer = static_cast<std::uint32_t>(layer);
    pass.call = [](const void* copy, std::uint32_t node) { (*static_cast<const Visit*>(copy))(node); };
    new (pass.visit.data()) Visit(visit);
  }

  /// Takes the passes that are queued, as one stage.
  void run(std::string_view name, Team& team);

 private:
  class Run;

  struct Pass {
    alignas(void*) std::array<std::byte, 64> visit;
    void (*call)(const void* visit, std::uint32_t node);
    std::uint32_t layer;
    std::uint32_t next;  ///< over the same layer
  };

  struct alignas(cache_line) Progress {
    std::uint64_t word = 0;
  };

  [[nodiscard]] std::span<const std::uint32_t> neighbours_of(std::uint32_t node) const;
  void record(std::string_view name, TaskRecorder& recorder) const;

  Buffer<Layer> layers_;
  Buffer<std::uint8_t> layer_of_;         ///< by node
  Buffer<std::uint32_t> neighbour_ends_;  ///< by node, in `neighbours_`
  Buffer<std::uint32_t> neighbours_;
  Buffer<Progress> progress_;  ///< by node
  Buffer<Pass> passes_;
  std::uint32_t runs_ = 0;
  bool needs_neighbours_ = false;
};

}  // namespace scree
