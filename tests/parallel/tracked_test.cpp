#include "parallel/tracked.hpp"

#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <random>
#include <vector>

#include "parallel/test_memory.hpp"

namespace scree {
namespace {

template <class Array>
void save(Array& copy, const Array& array) {
  array.save();
  copy.share_saved(array);
}

template <class Array>
void load(Array& array, const Array& copy, std::size_t size) {
  array.reserve(size);
  array.reserve_for_load(copy);
  array.load(copy);
}

/// An array beside a plain record of what is in it.
struct Modelled {
  explicit Modelled(Memory* memory) : array(memory) {}

  void edit(std::mt19937& random) {
    const std::size_t place = model.empty() ? 0 : random() % model.size();
    const auto kind = model.empty() ? 0 : random() % 4;
    if (kind == 0) {
      // Sizes near the powers of two, at which the tree changes height.
      const std::size_t size = (std::size_t{1} << random() % 16) + random() % 3 - 1;
      array.resize(std::min(size, model.size()));
      array.grow_to(size, place);
      model.resize(size, place);
    } else if (kind == 1) {
      const std::size_t count = std::min<std::size_t>(model.size() - place, random() % 300);
      std::ranges::fill(array.edit(place, count), count);
      std::fill_n(&model[place], count, count);
    } else if (kind == 2) {
      array.pop_back();
      array.push_back(model.back() = random());
    } else {
      array.edit(place) = model[place] = random();
    }
  }

  Tracked<std::uint64_t> array;
  std::vector<std::uint64_t> model;
};

TEST(Tracked, LoadsWhatWasSavedThroughRandomEditsAndFailures) {
  std::array<TestMemory, 2> memories;
  int failures = 0;
  {
    std::mt19937 random(1);
    std::array<Modelled, 2> live{Modelled(memories.data()), Modelled(&memories[1])};
    std::vector<Modelled> ring;
    while (ring.size() < 5) ring.emplace_back(memories.data());
    for (int turn = 0; turn < 20'000; ++turn) {
      const std::size_t which = random() % 2;
      Modelled& one = live[which];
      Modelled& copy = ring[random() % ring.size()];
      for (auto edits = random() % 3; edits > 0; --edits) one.edit(random);
      if (random() % 2 == 0) {
        load(one.array, copy.array, copy.model.size());
        one.model = copy.model;
        ASSERT_TRUE(std::ranges::equal(one.array, one.model)) << "turn " << turn;
        continue;
      }
      memories[which].fail_after(static_cast<long>(random() % 8));
      try {
        save(copy.array, one.array);
        copy.model = one.model;
      } catch (const std::bad_alloc&) {
        ++failures;
      }
      memories[which].fail_after(-1);
    }
  }
  EXPECT_GT(failures, 20);
  EXPECT_EQ(memories[0].bytes_held() + memories[1].bytes_held(), 0U);
}

TEST(Tracked, CopiesKeepTheirValuesAliveAndNoLonger) {
  using Array = Tracked<std::shared_ptr<int>, std::pmr::vector<std::shared_ptr<int>>>;
  TestMemory memory;
  Array array(&memory);
  Array copy(&memory);
  array.resize(1000);
  const std::weak_ptr<int> value = array.edit(700) = std::make_shared<int>(7);
  save(copy, array);
  array.edit(700) = nullptr;
  load(array, copy, 1000);
  EXPECT_EQ(*array[700], 7);
  array.edit(700) = nullptr;
  save(copy, array);
  EXPECT_TRUE(value.expired());
}

}  // namespace
}  // namespace scree
