// When a body is in equilibrium. Being slow is not enough: a pole that has begun to fall, a ball at the top of its roll
// and a gliding puck are all slow. A slow body is in equilibrium if it is still, with neither speed nor acceleration,
// or if its speed has risen and fallen again, since it has then swung through a minimum of its potential energy.
//
// `Velocity::rest_time` holds the evidence so far. Its whole part is the stage, and the rest is the progress through
// it. A body that is not slow is at 0.
#pragma once

namespace scree::rest_stage {

/// It has been slow for about the time of a fall through its own size, so the jolt of its last impact is over.
/// Progress from here is a rise in its speed.
constexpr float settled = 1;
/// Its speed has risen. Progress from here is a fall from the highest.
constexpr float risen = 2;
/// It is in equilibrium. The excess over this value is how far it may move before it is judged again.
constexpr float rested = 3;

/// A body between these two has lately gained speed. One that keeps its speed drifts out, within its stage.
constexpr float least_gaining = settled + 0.125F;
constexpr float most_gaining = risen + 0.125F;
/// Where a body starts to be judged. It counts as gaining speed until it has shown otherwise.
constexpr float undecided = settled + 0.25F;

/// Whether a body is slow and is not gaining speed, though it may be going somewhere.
constexpr bool is_coasting(float rest_time) {
  return rest_time >= settled && (rest_time <= least_gaining || rest_time >= most_gaining);
}

}  // namespace scree::rest_stage
