#pragma once

#include <map>
#include <random>

#include "scree/distributed.hpp"
#include "support/worlds.hpp"

namespace scree::distributed {

/// One rank's part of a world that every rank describes whole.
struct Part {
  explicit Part(const WorldSettings& settings, MPI_Comm its_ranks = MPI_COMM_WORLD)
      : ranks(its_ranks), world(settings), domain(ranks, world) {
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_size(ranks, &size);
  }

  /// Dynamic bodies are dealt round the ranks, unless one is named.
  GlobalId add(const BodyDefinition& body, std::optional<int> on = {}) {
    if (body.motion != Motion::Dynamic || on.value_or(static_cast<int>(next_id % size)) == rank)
      domain.enrol(world.add_body(body), next_id);
    return next_id++;
  }

  void add_floor() { add({.shape = world.add_shape(Plane{}), .motion = Motion::Static}); }

  void run(int steps) {
    for (int step = 0; step < steps; ++step) domain.step(frame);
  }

  [[nodiscard]] std::vector<BodyId> own() const {
    std::vector<BodyId> bodies = world.bodies();
    std::erase_if(bodies, [&](BodyId body) { return domain.tenure(body) != Tenure::Own; });
    return bodies;
  }

  [[nodiscard]] double sum(double mine) const {
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_SUM, ranks);
    return mine;
  }
  [[nodiscard]] Position sum(const Position& mine) const { return {sum(mine.x), sum(mine.y), sum(mine.z)}; }

  struct Seen {
    GlobalId id;
    int rank;
    float mass;
    BodyState state;
  };

  /// Every rank's own bodies.
  [[nodiscard]] std::map<GlobalId, Seen> everyone() const {
    std::map<GlobalId, Seen> all;
    for (int from = 0; from < size; ++from) {
      std::vector<Seen> seen;
      for (const BodyId body : own())
        seen.push_back({domain.id_of(body), rank, world.mass_properties(body).mass, world.state(body)});
      auto count = static_cast<int>(seen.size());
      MPI_Bcast(&count, 1, MPI_INT, from, ranks);
      seen.resize(count);
      MPI_Bcast(seen.data(), count * static_cast<int>(sizeof(Seen)), MPI_BYTE, from, ranks);
      for (const Seen& one : seen) EXPECT_TRUE(all.emplace(one.id, one).second) << "two ranks own " << one.id;
    }
    return all;
  }

  [[nodiscard]] double top_speed() const {
    double top = 0;
    for (const auto& [id, seen] : everyone()) top = worse(top, length(seen.state.velocity));
    return top;
  }

  /// Bodies of every kind on a lattice, thrown towards its middle.
  void add_swarm(int side, const Material& material, float speed) {
    const auto specimens = add_specimens(world);
    std::mt19937 random(7);
    const auto spread = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    for (const Position& point : lattice(side, side, 1.6)) {
      const Vec3 inward = vector_cast<float>(Position{0, 0.8 * side, 0} - point) * (speed / static_cast<float>(side));
      add({.shape = specimens[random() % specimens.size()].shape,
           .position = point + Position{0, 0.2, 0},
           .velocity = inward + Vec3{spread(), spread(), spread()},
           .material = material});
    }
  }

  MPI_Comm ranks;
  int rank = 0;
  int size = 0;
  World world;
  Domain domain;
  GlobalId next_id = 0;
};

inline const WorldSettings awake{.sleep = false, .threads = 1};
inline const WorldSettings weightless{.gravity = {}, .restitution_threshold = 0.0F, .sleep = false, .threads = 1};

}  // namespace scree::distributed
