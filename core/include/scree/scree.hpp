// The whole public API.
#pragma once

#include "scree/body.hpp"
#include "scree/character.hpp"
#include "scree/error.hpp"
#include "scree/events.hpp"
#include "scree/forces.hpp"
#include "scree/joints.hpp"
#include "scree/math.hpp"
#include "scree/profile.hpp"
#include "scree/queries.hpp"
#include "scree/shapes.hpp"
#include "scree/world.hpp"
