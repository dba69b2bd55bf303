#include "dynamics/solver/batch_runs.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "dynamics/solver/contacts/ball_batch.hpp"
#include "dynamics/solver/contacts/elastic_law.hpp"
#include "dynamics/solver/contacts/manifold_batch.hpp"
#include "dynamics/solver/contacts/moving_images.hpp"
#include "dynamics/solver/joints/joint_runs.hpp"
#include "dynamics/solver/line_search.hpp"
#include "parallel/buffer.hpp"
#include "simd/streaming.hpp"

namespace scree::SCREE_ISA {
namespace {

bool is_bouncy(const BatchRun& run) { return (run.flags & Contact::Bouncy) != 0; }
bool has_jointed_bounce(const BatchRun& run) { return (run.flags & Contact::JointedBounce) != 0; }

/// A run with its type known. Its memory holds the batches, and then whichever extras they need.
///
/// The two passes of a substep work on a few independent batches at a time, stage by stage. A stage then fits in the
/// registers, and the processor can start on one batch while it waits for another. Each stage prefetches a part of the
/// batches to come.
template <class BatchType>
class Batches {
 public:
  using Rebound = JointedBounce<BatchType::point_count>;
  using Elastic = ElasticLaw<BatchType::point_count>;

  explicit Batches(const BatchRun& run)
      : count_(run.count),
        memory_(run.batches),
        batches_(place<BatchType>(true)),
        rolling_(place<Rolling<BatchType::fixed>>((run.flags & Contact::Rolling) != 0)),
        // A run may have the flags of other kinds too, but a locked ball is never in a `BallBatch`.
        freedom_(place<Freedom>(!std::is_same_v<BatchType, BallBatch> && (run.flags & Contact::Locked) != 0)),
        belts_(place<WideVec3>((run.flags & Contact::Conveyed) != 0)),
        elasticity_(place<Elasticity>(is_bouncy(run))),
        rebounds_(place<Rebound>(has_jointed_bounce(run))),
        laws_(place<Elastic>((run.flags & Contact::Elastic) != 0)),
        images_(place<MovingImages>((run.flags & Contact::MovingImage) != 0)),
        accumulators_(place<Accumulators>(run.is_reported)),
        independent_(place<std::uint8_t>(true)) {}

  [[nodiscard]] std::size_t bytes() const { return whole_lines(bytes_); }
  [[nodiscard]] std::uint8_t* independent() const { return independent_; }
  /// Only if the run has a jointed bounce.
  [[nodiscard]] Rebound& rebound_of(const BatchType& batch) const { return rebounds_[&batch - batches_]; }
  /// Null if all the run's contacts are rigid.
  [[nodiscard]] const Elastic* law_of(const BatchType& batch) const {
    return laws_ != nullptr ? laws_ + (&batch - batches_) : nullptr;
  }

  /// Calls visit(batch, its extras).
  template <class Visit>
  SCREE_KERNEL void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < count_; ++i) {
      prefetch_part<BatchType::solved_bytes(), 0, 1>(batches_ + i + 2);
      if (elasticity_ != nullptr) prefetch(elasticity_ + i + 2, sizeof(Elasticity));
      if (accumulators_ != nullptr) prefetch(accumulators_ + i + 2, sizeof(Accumulators));
      in_images(i, 1, 0, [&] { visit(batches_[i], extras(i)); });
    }
  }

  SCREE_CALLED_KERNEL void prepare(const SolverContext& context) const {
    std::array<typename BatchType::Sources, 2> sources;
    for (std::size_t i = 0; i <= count_; ++i) {
      if (i + 1 < count_) batches_[i + 1].links.prefetch_contacts();
      if (i < count_) sources[i % 2].find(context, batches_[i].links);
      if (i < count_ && laws_ != nullptr) prefetch_for_law(i, context);
      prefetch(batches_ + i + 2, sizeof(BatchLinks));
      prefetch_part<sizeof(BatchType), 0, 2>(batches_ + i);
      if (i == 0) continue;
      if (images_ != nullptr) images_[i - 1].prepare(batches_[i - 1].links, context);
      in_images(i - 1, 1, 0, [&] {
        batches_[i - 1].prepare(sources[(i - 1) % 2], context, extras(i - 1));
        if (laws_ != nullptr) prepare_law(i - 1, sources[(i - 1) % 2], context);
      });
      forget_loads();
      prefetch_part<sizeof(BatchType), 1, 2>(batches_ + i);
      batches_[i - 1].warm_start(context, extras(i - 1));
    }
  }

  void solve(const SolverContext& context) const {
    laws_ != nullptr ? solve_by<true>(context) : solve_by<false>(context);
  }

  void relax(const SolverContext& context, float elapsed, bool last) const {
    laws_ != nullptr ? relax_by<true>(context, elapsed, last) : relax_by<false>(context, elapsed, last);
  }

  SCREE_CALLED_KERNEL void separate(const SolverContext& context) const {
    for (std::size_t i = 0; i < count_; ++i) {
      prefetch(&batches_[std::min<std::size_t>(i + 8, count_ - 1)].stray, sizeof(batches_->stray));
      if (laws_ != nullptr) prefetch_for_separating(i + 2);
      in_images(i, 1, context.step.dt, [&] {
        if (laws_ != nullptr) laws_[i].separate(batches_[i], context, extras(i));
        batches_[i].separate(context, extras(i));
      });
    }
  }

 private:
  using Work = typename BatchType::Work;
  /// How many batches go through a stage together. Larger ones have enough independent work of their own.
  static constexpr std::size_t together = 4 / BatchType::point_count;
  static constexpr std::size_t ahead = std::max<std::size_t>(together, 2);

  template <bool IsElastic>
  SCREE_CALLED_KERNEL void solve_by(const SolverContext& context) const {
    constexpr std::size_t bytes = BatchType::solved_bytes();
    in_stages(
        0,
        [&](BatchType& batch, Work& work, std::size_t i) {
          prefetch_part<bytes, 0, 2>(&batch + ahead);
          if constexpr (IsElastic) prefetch_part<Elastic::solved_bytes(), 0, 2>(laws_ + i + ahead);
          batch.solve_points(work, context, extras(i), law<IsElastic>(i));
        },
        [&](BatchType& batch, Work& work, std::size_t i) {
          prefetch_part<bytes, 1, 2>(&batch + ahead);
          if constexpr (IsElastic) prefetch_part<Elastic::solved_bytes(), 1, 2>(laws_ + i + ahead);
          batch.finish_solving(work, context, extras(i), law<IsElastic>(i));
        });
  }

  template <bool IsElastic>
  SCREE_CALLED_KERNEL void relax_by(const SolverContext& context, float elapsed, bool last) const {
    constexpr std::size_t bytes = BatchType::relaxed_bytes();
    prefetch(batches_, std::min(count_, ahead) * sizeof(BatchType));
    in_stages(
        elapsed,
        [&](BatchType& batch, Work& work, std::size_t i) {
          prefetch_part<bytes, 0, 4>(&batch + ahead);
          if constexpr (IsElastic) prefetch_part<Elastic::relaxed_bytes(BatchType::balls), 0, 1>(laws_ + i + ahead);
          batch.find_separations(context, elapsed);
          forget_loads();
          prefetch_part<bytes, 1, 4>(&batch + ahead);
          batch.relax_points(work, context, extras(i), law<IsElastic>(i));
        },
        [&](BatchType& batch, Work& work, std::size_t i) {
          prefetch_part<bytes, 2, 4>(&batch + ahead);
          if (last) batch.prefetch_results();
          if (IsElastic && last) prefetch_part<sizeof(Elastic), 0, 1>(laws_ + i);
          batch.relax_friction(work, extras(i), law<IsElastic>(i));
        },
        [&](BatchType& batch, Work& work, std::size_t i) {
          prefetch_part<bytes, 3, 4>(&batch + ahead);
          batch.finish_relaxing(work, context);
          if (last) store<IsElastic>(i, context);
        });
  }

  /// The next array in the run's memory, or null.
  template <class T>
  T* place(bool is_needed) {
    if (!is_needed) return nullptr;
    bytes_ += count_ * sizeof(T);
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + bytes_) - count_;
  }

  [[nodiscard]] Extras<BatchType::fixed> extras(std::size_t i) const {
    const auto at = [i](auto* first) { return first != nullptr ? first + i : nullptr; };
    return {at(rolling_), at(freedom_), at(belts_), at(elasticity_), at(accumulators_)};
  }

  template <bool IsElastic>
  [[nodiscard]] auto& law(std::size_t i) const {
    if constexpr (IsElastic) {
      return laws_[i];
    } else {
      static constexpr RigidLaw<BatchType::point_count> rigid{};
      return rigid;
    }
  }

  SCREE_CALLED_KERNEL void prefetch_for_law(std::size_t i, const SolverContext& context) const {
    const Bodies& bodies = context.bodies;
    for (const Contact* contact : batches_[i].links.contacts) {
      prefetch(&bodies.overrides.of(bodies.poses[contact->a].slot).material.id);
      prefetch(&bodies.overrides.of(bodies.poses[contact->b].slot).material.id);
    }
    prefetch_part<sizeof(Elastic), 0, 1>(laws_ + i);
  }

  void prefetch_for_separating(std::size_t i) const {
    prefetch_part<BatchType::solved_bytes(), 0, 1>(batches_ + i);
    prefetch_part<Elastic::relaxed_bytes(true), 0, 1>(laws_ + i);
    prefetch_part<sizeof(Elastic), 1, 2>(laws_ + i);
  }

  SCREE_CALLED_KERNEL void prepare_law(std::size_t i, const BodySources& bodies, const SolverContext& context) const {
    laws_[i].prepare(batches_[i], bodies, context, extras(i));
  }

  template <bool IsElastic>
  SCREE_CALLED_KERNEL void store(std::size_t i, const SolverContext& context) const {
    batches_[i].store(context, extras(i), law<IsElastic>(i));
  }

  /// Does some work on batches that share no body, as in `MovingImages`.
  template <class Action>
  void in_images(std::size_t first, std::size_t count, float elapsed, const Action& act) const {
    if (images_ != nullptr) [[unlikely]]
      MovingImages::enter({images_ + first, count}, elapsed);
    act();
    if (images_ != nullptr) [[unlikely]]
      MovingImages::leave({images_ + first, count}, elapsed);
  }

  /// Calls each stage(batch, its work, its place in the run).
  template <class... Stages>
  void in_stages(float elapsed, const Stages&... stages) const {
    alignas(Work) std::array<std::byte, together * sizeof(Work)> memory;  // The first stage writes what is needed.
    Work* const works = reinterpret_cast<Work*>(memory.data());
    for (std::size_t first = 0; first < count_;) {
      const std::size_t size = together == 1 ? 1 : std::min<std::size_t>(independent_[first], together);
      const auto take = [&](const auto& stage) {
        std::size_t i = 0;
        do {
          stage(batches_[first + i], works[i], first + i);
          forget_loads();
          ++i;
        } while (i != size);
      };
      in_images(first, size, elapsed, [&] { (take(stages), ...); });
      first += size;
    }
  }

  std::size_t count_;
  std::byte* memory_;
  std::size_t bytes_ = 0;
  BatchType* batches_;
  Rolling<BatchType::fixed>* rolling_;
  Freedom* freedom_;
  WideVec3* belts_;
  Elasticity* elasticity_;
  Rebound* rebounds_;
  Elastic* laws_;
  MovingImages* images_;
  Accumulators* accumulators_;
  std::uint8_t* independent_;
};

template <class Visit>
auto with_batches(const BatchRun& run, const Visit& visit) {
  switch (run.kind) {
    case BatchKind::Balls:
      return visit(Batches<BallBatch>(run));
    case BatchKind::One:
      return visit(Batches<ManifoldBatch<1, false>>(run));
    case BatchKind::Two:
      return visit(Batches<ManifoldBatch<2, false>>(run));
    case BatchKind::Four:
      return visit(Batches<ManifoldBatch<4, false>>(run));
    case BatchKind::FixedOne:
      return visit(Batches<ManifoldBatch<1, true>>(run));
    case BatchKind::FixedTwo:
      return visit(Batches<ManifoldBatch<2, true>>(run));
    default:
      return visit(Batches<ManifoldBatch<4, true>>(run));
  }
}

/// Passes over a run of contacts, and does nothing for one of joints.
template <class Pass>
void for_contacts(const BatchRun& run, const Pass& pass) {
  if (run.count != 0 && !is_joint(run.kind)) with_batches(run, pass);
}

template <class Visit>
void for_each_batch(const BatchRun& run, const Visit& visit) {
  for_contacts(run, [&](const auto& batches) { batches.for_each(visit); });
}

void note_approaches(std::span<const BatchRun> runs, const SolverContext& context) {
  if (!context.step.report_contacts) return;
  for (const BatchRun& run : runs)
    for_each_batch(run,
                   [&](const auto& batch, const auto& extras) { batch.note_approach(context, *extras.accumulators); });
}

}  // namespace

std::size_t bytes_for(const BatchRun& run) {
  if (run.count == 0) return 0;
  if (is_joint(run.kind)) return whole_lines(run.count * joint_batch_size(run.kind));
  return with_batches(run, [](const auto& batches) { return batches.bytes(); });
}

std::size_t bytes_for(const Group& group) {
  std::size_t bytes = 0;
  for (const BatchRun& run : group.runs) bytes += bytes_for(run);
  for (const BatchRun& run : group.joint_runs) bytes += bytes_for(run);
  return bytes;
}

std::size_t batch_size(BatchKind kind) {
  return with_batches({.kind = kind}, []<class BatchType>(const Batches<BatchType>&) { return sizeof(BatchType); });
}

std::uint8_t* independent_batches(const BatchRun& run) {
  return with_batches(run, [](const auto& batches) { return batches.independent(); });
}

void prepare_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) prepare_joints(run, context);
    for_contacts(run, [&](const auto& batches) { batches.prepare(context); });
  }
}

void solve_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  note_approaches(runs, context);
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) solve_joints(run, context);
    for_contacts(run, [&](const auto& batches) { batches.solve(context); });
  }
}

void relax_batches(std::span<const BatchRun> runs, const SolverContext& context, int substep) {
  const float elapsed = static_cast<float>(substep + 1) * context.step.substep;
  const bool last = substep + 1 == context.step.substeps;
  for (const BatchRun& run : runs) {
    if (is_joint(run.kind)) relax_joints(run, context, last);
    for_contacts(run, [&](const auto& batches) { batches.relax(context, elapsed, last); });
    if (!run.is_reported) continue;
    for_each_batch(run, [&](const auto& batch, const auto& extras) {
      batch.accumulate(extras);
      if (last) Accumulators::prefetch_records(context, batch.links);
    });
    if (!last) continue;
    for_each_batch(run, [&]<class BatchType>(const BatchType& batch, const auto& extras) {
      extras.accumulators->template store<BatchType::fixed>(context, batch.links);
    });
  }
}

void separate_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  for (const BatchRun& run : runs) for_contacts(run, [&](const auto& batches) { batches.separate(context); });
}

void tell_of_contacts(std::span<const BatchRun> runs, const SolverContext& context, LineSearch& search) {
  for (const BatchRun& run : runs) {
    for_each_batch(run, [&]<class BatchType>(const BatchType& batch, const auto&) {
      const BatchLinks& links = batch.links;
      const auto speeds = batch.along_normal(BatchBodies<BatchType::fixed>(context.solver.velocity, links), 1);
      const Lanes work = sum_of<BatchType::point_count>([&](std::size_t i) {
        const NormalPoint& point = batch.points[i];
        return select(point.impulse > 0.0F, point.impulse * (speeds[i] + max(point.separation, 0.0F) * context.rate),
                      0.0F);
      });
      const Lanes load = load_on(batch.points);
      for (std::size_t lane = 0; links.uses(lane); ++lane)
        search.add_contact(links.b[lane], links.contacts[lane]->flags, load[lane], work[lane]);
    });
  }
}

void scale_impulses(std::span<const BatchRun> runs, const LineSearch& search) {
  for (const BatchRun& run : runs) {
    for_each_batch(run, [&](auto& batch, const auto& extras) {
      const Lanes scale = Lanes::generate([&](std::size_t lane) { return search.scale_of(batch.links.b[lane]); });
      for (NormalPoint& point : batch.points) point.impulse *= scale;
      batch.friction_impulse *= scale;
      if (extras.rolling != nullptr) extras.rolling->impulse *= scale;
    });
  }
}

bool bounce_batches(std::span<const BatchRun> runs, const SolverContext& context) {
  bool bounced = false;
  for (const BatchRun& run : runs) {
    if (!is_bouncy(run)) continue;
    for_contacts(run, [&](const auto& batches) {
      batches.for_each([&](auto& batch, const auto& extras) {
        if (run.is_reported) batch.note_approach(context, *extras.accumulators);
        Mask lanes = extras.elasticity->restitution > 0.0F;
        if (has_jointed_bounce(run)) lanes = lanes & !batch.links.lanes_with(Contact::JointedBounce);
        bounced = (any(lanes) && bounce(batch, lanes, batches.law_of(batch), context, extras)) || bounced;
      });
    });
  }
  return bounced;
}

bool rebound_batches(ReboundStage stage, std::span<const BatchRun> runs, const SolverContext& context) {
  bool any_left = false;
  for (const BatchRun& run : runs) {
    if (run.count == 0 || is_joint(run.kind) || !has_jointed_bounce(run)) continue;
    with_batches(run, [&](const auto& batches) {
      batches.for_each([&](const auto& batch, const auto& extras) {
        any_left = batches.rebound_of(batch).take(stage, batch, context, extras) || any_left;
      });
    });
  }
  return any_left;
}

}  // namespace scree::SCREE_ISA
