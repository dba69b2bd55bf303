// The declared fields, and the codec that follows them. Expected bytes are laid out from docs/checkpoint-format.md.
#include <gmock/gmock.h>

#include <sstream>

#include "model/schema/codec.hpp"
#include "scree/checkpoint.hpp"
#include "scree/snapshot.hpp"
#include "support/declared_fields.hpp"
#include "support/worlds.hpp"

namespace scree {
namespace {

using namespace std::string_view_literals;

CollisionFilter decoded_filter(std::string_view bytes, schema::Layout layout = schema::Layout::Tagged) {
  schema::StringReader reader{bytes, layout};
  const auto filter = schema::Decoder(reader).read<CollisionFilter>();
  EXPECT_TRUE(reader.rest.empty());
  return filter;
}

World through_a_checkpoint(const World& world) {
  std::stringstream file;
  write_checkpoint(file, world);
  return read_checkpoint(file, {.threads = 1}).world;
}

TEST(Codec, WritesEachFieldAfterItsTag) {
  schema::StringWriter writer;
  schema::Encoder out(writer);
  out(CollisionFilter{5, 6, -1});
  EXPECT_EQ(writer.bytes, "\1\5\0\0\0\2\6\0\0\0\3\xFF\xFF\xFF\xFF\0"sv);
}

TEST(Codec, FieldsMayComeInAnyOrderAndMissingOnesKeepTheirDefaults) {
  EXPECT_EQ(decoded_filter("\3\7\0\0\0\1\5\0\0\0\0"sv), (CollisionFilter{.category = 5, .group = 7}));
  EXPECT_EQ(decoded_filter("\0"sv), CollisionFilter{});
  EXPECT_EQ(decoded_filter("\5\0\0\0\6\0\0\0\7\0\0\0"sv, schema::Layout::Version1), (CollisionFilter{5, 6, 7}));
}

TEST(Codec, UnknownRepeatedAndUnfinishedFieldsAreRefused) {
  for (const auto& refused :
       {std::pair("\1\5\0\0\0\4\0"sv, "unknown tag 4"), std::pair("\1\5\0\0\0\1\5\0\0\0\0"sv, "a field twice"),
        std::pair("\1\5\0\0\0"sv, "cut short")}) {
    EXPECT_THAT([&] { decoded_filter(refused.first); },
                testing::ThrowsMessage<schema::Refusal>(testing::HasSubstr(refused.second)));
  }
}

TEST(DeclaredProperties, AreKeptByAddingSettingAndSaving) {
  World world = weightless_world();
  const BodyDefinition unusual = with_unusual_properties({.shape = world.add_shape(Box{})});
  const BodyId added = world.add_body(unusual);
  const BodyId changed = world.add_body({.shape = unusual.shape, .position = {5, 0, 0}});
  world.set_properties(changed, unusual);
  EXPECT_EQ(world.position(changed), (Position{5, 0, 0}));
  const World loaded = through_a_checkpoint(world);
  for (const BodyId body : {added, changed}) {
    expect_same_properties(world.properties(body), unusual);
    expect_same_properties(loaded.properties(body), unusual);
  }
  world.set_properties(added, {});
  expect_same_properties(world.properties(added), {});
}

TEST(DeclaredProperties, RefuseANumberOutOfRangeByName) {
  World world = weightless_world();
  BodyDefinition definition{.shape = world.add_shape(Box{})};
  const BodyId body = world.add_body(definition);
  int tried = 0;
  const auto spoil = [&]<class T>(const schema::Field& field, T& value) {
    if constexpr (std::is_same_v<T, float>) {
      for (const double bad : {field.range.least * 2 - 1, field.range.most * 2, std::nan("")}) {
        const float good = std::exchange(value, static_cast<float>(bad));
        EXPECT_TRUE(refuses(world, field.name, [&] { world.add_body(definition); }));
        EXPECT_TRUE(refuses(world, field.name, [&] { world.set_properties(body, definition); }));
        value = good;
        ++tried;
      }
    }
  };
  schema::declare_properties(schema::Flattened{spoil}, definition);
  EXPECT_GE(tried, 18);
  expect_same_properties(world.properties(body), {});
}

TEST(MaterialTable, IsSavedAndRestoredWithTheWorld) {
  World world = weightless_world();
  const Material glass{0.25F, 0.75F, 0, 7};
  for (const Material& material : {Material{.id = 9}, Material{.id = 7}, Material{.id = 2}, glass})
    world.define_material(material);
  const Snapshot snapshot(world);
  world.define_material({.id = 7});
  world.define_material({.id = 8});
  snapshot.restore(world);
  const World loaded = through_a_checkpoint(world);
  EXPECT_EQ(loaded.find_material(7), glass);
  EXPECT_EQ(loaded.find_material(9), Material{.id = 9});
  EXPECT_EQ(loaded.find_material(8), std::nullopt);
}

}  // namespace
}  // namespace scree
