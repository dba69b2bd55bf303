#pragma once

#include <vector>

#include "scree/character.hpp"
#include "scree/scree.h"

namespace scree::c {

std::vector<Character> read_characters(const World& world, const scree_character* characters, std::size_t count);
/// Its named forces are summed.
scree_character plain_character(const Character& character);

}  // namespace scree::c
