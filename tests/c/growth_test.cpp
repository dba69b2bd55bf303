// What lets the C structs gain fields while programs that were built against an older header go on working.
#include <gmock/gmock.h>
#include <scree/scree.h>

#include <cstddef>
#include <cstring>
#include <memory>

namespace {

#if __has_builtin(__builtin_clear_padding)
template <class Struct>
void expect_no_padding_at_the_end() {
  Struct value;
  std::memset(&value, 0xFF, sizeof value);
  __builtin_clear_padding(&value);
  EXPECT_EQ(reinterpret_cast<const unsigned char*>(&value)[sizeof value - 1], 0xFF) << __PRETTY_FUNCTION__;
}

// A field that is added later must make the struct longer, or an old caller's padding would be taken for it.
TEST(CGrowth, NoStructThatCanGrowEndsInPadding) {
  []<class... Struct>(Struct...) { (expect_no_padding_at_the_end<Struct>(), ...); }(
      scree_world_settings{}, scree_mesh{}, scree_height_field{}, scree_body_definition{}, scree_material_definition{},
      scree_joint_definition{}, scree_query_filter{}, scree_reports{}, scree_character{}, scree_checkpoint_extras{},
      scree_resume_options{}, scree_child_definition{}, scree_step_options{}, scree_trajectory{}, scree_periodic_box{});
}
#endif

TEST(CGrowth, AMaterialTakesWhatItLeavesOutFromTheTable) {
  scree_world* world = nullptr;
  ASSERT_EQ(scree_create_world(nullptr, &world), SCREE_OK);
  const std::unique_ptr<scree_world, void (*)(scree_world*)> owner(world, scree_destroy_world);
  const auto material_of_new_body = [&](const scree_material& material) {
    scree_body_definition definition;
    scree_body_definition_init(&definition, sizeof definition);
    scree_add_sphere(world, 1, &definition.shape);
    definition.material = material;
    scree_body_id body{};
    scree_body_info info{};
    EXPECT_EQ(scree_add_body(world, &definition, &body), SCREE_OK) << scree_last_error();
    scree_get_body_info(world, body, &info, sizeof info);
    return std::tuple(info.material.friction, info.material.restitution, info.material.rolling_friction);
  };

  scree_material_definition glass;
  scree_material_definition_init(&glass, sizeof glass);
  glass.id = 7;
  glass.friction = 0.25F;
  glass.restitution = 0.75F;
  glass.rolling_friction = 0.125F;
  ASSERT_EQ(scree_define_material(world, &glass), SCREE_OK);
  EXPECT_EQ(material_of_new_body({SCREE_AUTO, 0.5F, SCREE_AUTO, 7}), std::tuple(0.25F, 0.5F, 0.125F));
  EXPECT_EQ(material_of_new_body({SCREE_AUTO, SCREE_AUTO, 1, 8}), std::tuple(0.6F, 0.0F, 1.0F));

  // As a program would whose header ends the struct before its last field.
  glass.struct_size = offsetof(scree_material_definition, rolling_friction);
  ASSERT_EQ(scree_define_material(world, &glass), SCREE_OK);
  glass.restitution = 2;
  EXPECT_EQ(scree_define_material(world, &glass), SCREE_BAD_INPUT);
  EXPECT_THAT(scree_last_error(), testing::StartsWith("restitution: "));
  ASSERT_EQ(scree_get_material(world, 7, &glass, sizeof glass), SCREE_OK);
  EXPECT_EQ(std::tuple(glass.friction, glass.restitution, glass.rolling_friction), std::tuple(0.25F, 0.75F, 0.0F));
  EXPECT_EQ(scree_get_material(world, 8, &glass, sizeof glass), SCREE_BAD_INPUT);
}

}  // namespace
