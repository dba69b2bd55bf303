// Each body gets a cell of a lattice to itself, and a random place within it. Unlike trying random places until one
// is free, that takes linear time however full the region is, and knows beforehand how many bodies there is room for.
// But it visits every body in the region, so the later ones of many small fills try random cells first.
#include "scene/fill.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "output/text.hpp"
#include "scene/periodic_scene.hpp"
#include "scene/random.hpp"
#include "scene/room.hpp"

namespace scree::tools {
namespace {

/// Up to this many, going through all earlier bodies for each fill costs less than keeping them by place.
constexpr std::size_t few_fills = 16;

std::size_t most_cells_for(const Fill& fill) { return std::max<std::size_t>(std::size_t{1} << 22, 8 * fill.count); }

void block_by(const BodyDefinition& body, const Scene& scene, const Fill& fill, PartLister& parts, Lattice& lattice) {
  if (body.sensor) return;
  const auto block = [&](const ConvexPart& part) { lattice.block(part); };
  parts.for_each_part(body, [&](const ConvexPart& part) {
    scene.periodic ? for_each_image_in(fill.region, *scene.periodic, part, block) : block(part);
  });
}

void block_by_bodies(Lattice& lattice, const Scene& scene, const Fill& fill) {
  PartLister parts(scene.shapes);
  for (const BodyDefinition& body : scene.bodies) block_by(body, scene, fill, parts, lattice);
}

/// A roomy region has far more cells than are worth listing, so start with large ones and refine only if needed.
Lattice lattice_for(const Fill& fill, const Position& least_cell, const std::function<void(Lattice&)>& block) {
  constexpr std::size_t fewest_cells = std::size_t{1} << 15;
  const std::size_t most_cells = most_cells_for(fill);
  for (std::size_t cells = std::max<std::size_t>(fewest_cells, 4 * fill.count);;
       cells = std::min(8 * cells, most_cells)) {
    Lattice lattice(fill.region, least_cell, cells);
    block(lattice);
    if (lattice.free_count() >= fill.count) return lattice;
    if (!lattice.is_finest() && cells < most_cells) continue;

    std::string cause = "count: " + count_text(fill.count) + " bodies do not fit; the region has room for " +
                        count_text(lattice.free_count()) + ". Each takes a cell of at least " + size_text(least_cell) +
                        ", and the region is " + size_text(fill.region.size());
    const std::size_t taken = lattice.cell_count() - lattice.free_count();
    if (taken > 0) {
      cause +=
          ". Other bodies reach into " + count_text(taken) + " of its " + count_text(lattice.cell_count()) + " cells";
    }
    throw Error(cause);
  }
}

/// Tries cells at random. Gives none if too few of them are clear.
std::vector<std::size_t> probe_for_cells(const Fill& fill, const Obstacles& obstacles, Lattice& lattice) {
  Random random(~fill.seed);
  std::vector<std::size_t> cells;
  for (std::size_t failures = 0; cells.size() < fill.count;) {
    if (lattice.free_count() == 0 || failures > 256 + 32 * cells.size()) return {};
    const std::size_t cell = random.below(lattice.cell_count());
    if (lattice.take(cell) && !obstacles.may_reach(lattice.inside_of(cell))) {
      cells.push_back(cell);
    } else {
      ++failures;
    }
  }
  std::ranges::sort(cells);
  return cells;
}

/// Each body's kind: shares that are exact to within one body, in a random order.
std::vector<std::uint32_t> deal_kinds(const Fill& fill, Random& random) {
  double total = 0;
  for (const BodyKind& kind : fill.mix) total += kind.weight;
  std::vector<std::uint32_t> kinds;
  double dealt = 0;
  for (std::uint32_t kind = 0; kind < fill.mix.size(); ++kind) {
    dealt += fill.mix[kind].weight;
    kinds.resize(static_cast<std::size_t>(std::round(dealt / total * static_cast<double>(fill.count))), kind);
  }
  for (std::size_t left = kinds.size(); left > 1; --left) std::swap(kinds[left - 1], kinds[random.below(left)]);
  return kinds;
}

/// Each kind's room, and the least cell that holds any of them.
std::pair<std::vector<Region>, Position> rooms_of(const Fill& fill, const Scene& scene,
                                                  std::span<const ShapeProperties> properties) {
  std::vector<Region> rooms;
  Position least_cell;
  for (const BodyKind& kind : fill.mix) {
    rooms.push_back(room_for(kind, fill.gap, scene, properties));
    least_cell = highest(least_cell, rooms.back().size());
  }
  // Particles with no shape need no room, but a cell must have some.
  return {std::move(rooms), least_cell == Position{} ? fill.region.size() * 1e-4 : least_cell};
}

}  // namespace

void check_fill_may_fit(const Scene& scene, const Fill& fill, std::span<const ShapeProperties> properties) {
  if (scene.periodic) check_fits_period(fill.region, *scene.periodic);
  const Position least_cell = rooms_of(fill, scene, properties).second;
  if (Lattice::most_cells_in(fill.region, least_cell) < static_cast<double>(fill.count))
    lattice_for(fill, least_cell, [&](Lattice& lattice) { block_by_bodies(lattice, scene, fill); });
}

template <class Visit>
void Filler::Plan::draw(const Visit& visit) const {
  Random random(fill->seed);
  const std::vector<std::uint32_t> kinds = deal_kinds(*fill, random);
  std::size_t placed = 0;
  const auto place_in = [&](std::size_t cell) {
    const std::uint32_t kind = kinds[placed];
    visit(placed++, fill->mix[kind].draw(rooms[kind], lattice.centre(cell), lattice.cell_size(), random));
  };
  std::ranges::for_each(cells, place_in);
  // Taking each free cell with the chance "still needed over still left" makes every choice of cells equally likely.
  for (std::size_t cell = 0, cells_left = lattice.free_count(); placed < fill->count; ++cell) {
    if (!lattice.is_free(cell)) continue;
    if (random.below(cells_left) < fill->count - placed) place_in(cell);
    --cells_left;
  }
}

template <class Visit>
void Filler::for_each_body(const Visit& visit) const {
  std::ranges::for_each(std::span(scene_.bodies).first(slice_.count == 1 ? scene_.bodies.size() : unfilled_bodies_),
                        visit);
  for (const Plan& plan : sliced_) plan.draw([&](std::size_t, const BodyDefinition& body) { visit(body); });
}

Filler::Plan Filler::plan_for(const Fill& fill) const {
  auto [rooms, least_cell] = rooms_of(fill, scene_, properties_);
  if (obstacles_ && obstacles_->are_more_near(fill.region, 8 * fill.count)) {
    Lattice lattice(fill.region, least_cell, most_cells_for(fill));
    std::vector<std::size_t> cells = probe_for_cells(fill, *obstacles_, lattice);
    if (cells.size() == fill.count) return {&fill, std::move(rooms), std::move(lattice), std::move(cells)};
  }
  const auto block = [&](Lattice& lattice) {
    if (obstacles_)
      return obstacles_->for_each_part_near(fill.region, [&](const ConvexPart& part) { lattice.block(part); });
    PartLister parts(scene_.shapes);
    for_each_body([&](const BodyDefinition& body) { block_by(body, scene_, fill, parts, lattice); });
  };
  return {&fill, std::move(rooms), lattice_for(fill, least_cell, block)};
}

void Filler::omit(const BodyDefinition& body) {
  auto& [is_slice, gaps, by_shape] = scene_.omissions;
  const std::size_t here = scene_.bodies.size();
  if (gaps.empty() || gaps.back().before != here) gaps.push_back({here, gaps.empty() ? 0 : gaps.back().total});
  ++gaps.back().total;
  by_shape.resize(scene_.shapes.size());
  ++by_shape[body.shape.index];
}

void Filler::add(const Fill& fill) {
  if (fills_done_ == few_fills && !scene_.periodic) {  // `Obstacles` has no images.
    Obstacles& obstacles = obstacles_.emplace(scene_.shapes);
    for_each_body([&](const BodyDefinition& body) { obstacles.add(body); });
  }
  if (obstacles_) obstacles_->update();
  Plan plan = plan_for(fill);
  ++fills_done_;
  const std::uint64_t first = fill.count * slice_.index / slice_.count;
  const std::uint64_t end = fill.count * (slice_.index + 1) / slice_.count;
  const std::uint64_t first_id = scene_.omissions.id_of(scene_.bodies.size());
  if (end - first > scene_.bodies.size()) scene_.bodies.reserve(scene_.bodies.size() + (end - first));
  if (!fill.name.empty() && fill.count > 0) scene_.names.bodies.resize(first_id + fill.count);
  plan.draw([&](std::size_t number, const BodyDefinition& body) {
    const bool is_kept = (number >= first && number < end) || body.motion != Motion::Dynamic;
    is_kept ? scene_.bodies.push_back(body) : omit(body);
    if (obstacles_) obstacles_->add(body);
    if (!fill.name.empty()) scene_.names.bodies[first_id + number] = fill.name + "[" + number_text(number) + "]";
  });
  if (slice_.count == 1) return;
  scene_.omissions.is_slice = true;
  if (!obstacles_) sliced_.push_back(std::move(plan));
}

}  // namespace scree::tools
