#include "parallel/buffer.hpp"

#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

namespace scree {
namespace {

TEST(Buffer, StartsOnACacheLineInAStandardPool) {
  std::pmr::unsynchronized_pool_resource pool;
  std::vector<Buffer<char>> held;
  for (std::size_t size = 1; size < 600; ++size) {
    Buffer<char>& buffer = held.emplace_back(&pool);
    buffer.resize(size);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % cache_line, 0U) << size;
  }
}

}  // namespace
}  // namespace scree
