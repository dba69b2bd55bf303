#include "mpi/division.hpp"

#include <numeric>

#include "run/messages.hpp"

namespace scree::tools {

void refuse_unsupported(const Scene& scene) {
  const auto refuse = [&](const std::string& place) {
    throw Error(scene.places.file + ": " + place + ".bullet: is not supported on MPI ranks");
  };
  for (std::size_t body = 0; body < scene.bodies.size(); ++body) {
    if (scene.bodies[body].bullet) refuse(scene.places.of_body(body));
  }
  for (const Change& change : scene.timeline) {
    if (change.added.bullet) refuse(list_place("timeline", change.number) + ".add");
  }
  for (std::size_t emitter = 0; emitter < scene.emitters.size(); ++emitter) {
    for (const BodyKind& kind : scene.emitters[emitter].mix) {
      if (kind.body.bullet) refuse(list_place("emitters", emitter));
    }
  }
}

std::vector<bool> bodies_of_others(const Scene& scene, const Slice& slice) {
  const std::size_t count = scene.omissions.is_slice ? scene.places.fill_starts.front() : scene.bodies.size();
  const auto is_dynamic = [&](BodyId body) {
    return body != BodyId{} && scene.bodies[body.index].motion == Motion::Dynamic;
  };
  std::vector<std::size_t> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::size_t body) {
    while (parents[body] != body) body = parents[body] = parents[parents[body]];
    return body;
  };
  const auto link = [&](BodyId a, BodyId b) {
    if (is_dynamic(a) && is_dynamic(b)) parents[root_of(a.index)] = root_of(b.index);
  };
  const auto moving_body = [&](const JointDefinition& joint) {
    return is_dynamic(joint.first) ? joint.first : joint.second;
  };
  for (const JointDefinition& joint : scene.joints) {
    link(joint.first, joint.second);
    if (joint.coupling) link(moving_body(joint), moving_body(scene.joints[joint.coupling->leader.index]));
  }
  for (const auto& [a, b] : scene.disabled_pairs) link(a, b);

  std::vector<bool> of_others(scene.bodies.size());
  for (std::size_t body = 0; body < count; ++body)
    of_others[body] = is_dynamic(scene_body(body)) && root_of(body) * slice.count / count != slice.index;
  return of_others;
}

}  // namespace scree::tools
