#include "input/mesh_file.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "input/polygon.hpp"
#include "scene/random.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;

const std::vector<Vec3> corner{{0, 0, 0}, {0, 0, 3}, {0, 2, 0}, {1.5F, 0, 0}};

constexpr const char* text_stl = R"(solid vertex of a corner
facet normal 0 0 -1
  outer loop
    vertex 0 0 0
    vertex 0 2.0E+00 0
    vertex 1.5 0 -0
  endloop
endfacet
FACET NORMAL nan nan nan OUTER LOOP VERTEX 0 0 3 VERTEX 0 2 0 VERTEX 0 0 0 ENDLOOP ENDFACET
endsolid
)";

std::string binary_stl(std::string header, const std::vector<Vec3>& vertices) {
  std::string bytes = std::move(header);
  bytes.resize(80, ' ');
  const auto add = [&](std::uint32_t word) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  };
  add(static_cast<std::uint32_t>(vertices.size() - 2));
  for (std::size_t first = 0; first + 2 < vertices.size(); ++first) {
    for (const Vec3& v : {Vec3{9, 9, 9}, vertices[first], vertices[first + 1], vertices[first + 2]}) {
      for (const float number : {v.x, v.y, v.z}) add(std::bit_cast<std::uint32_t>(number));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

class ShapeFile : public ScratchTest {
 protected:
  std::vector<Vec3> vertices(const std::string& name, const std::string& bytes) {
    return read_vertices(write(name, bytes));
  }
  std::string cause(const std::string& name, const std::string& bytes) {
    return error_of([&] { vertices(name, bytes); });
  }
};

TEST_F(ShapeFile, ObjIsReadAsExportersWriteIt) {
  EXPECT_EQ(
      vertices("a.obj",
               "\xEF\xBB\xBFv 0 0 0 # origin\r\nmtllib missing.mtl\r\no corner\rv\t+1.5  0 0 1\nvn 7 7 7\nvt 8 8\n"
               "f 1/1/1 2//1 4\nv 0 2. \\\n 0 0.5 0.5 0.5\n\nv 0 0 .3e1\nf -1 -2 -4"),
      corner);
}

TEST_F(ShapeFile, TextStlIsRead) { EXPECT_EQ(vertices("a.STL", text_stl), corner); }

TEST_F(ShapeFile, BinaryStlIsReadWhateverItsHeaderSays) {
  EXPECT_EQ(vertices("a.stl", binary_stl("made by a scanner", corner)), corner);
  EXPECT_EQ(vertices("a.stl", binary_stl("solid corner\nfacet normal", corner)), corner);
}

TEST_F(ShapeFile, DamagedObjIsRefusedByLine) {
  EXPECT_EQ(cause("a.obj", "v 0 0 0\r\nv 1 0"), "line 2: a vertex needs three numbers");
  EXPECT_EQ(cause("a.obj", "v 0,5 0 0"), R"(line 1: "0,5" is not a finite number)");
  EXPECT_EQ(cause("a.obj", "v nan 0 0"), R"(line 1: "nan" is not a finite number)");
  EXPECT_EQ(cause("a.obj", "v 1e40 0 0"), R"(line 1: "1e40" is too large)");
  EXPECT_EQ(cause("a.obj", "v 0 0 0\nf 1 -2 1"), R"(line 2: "-2" names no vertex)");
  EXPECT_EQ(cause("a.obj", "v 0 0 0\nf 1 5 1\n"), "line 2: a face names vertex 5, but the file has 1");
  EXPECT_EQ(cause("a.obj", "<html>"), "holds no vertices");
}

TEST_F(ShapeFile, DamagedStlIsRefused) {
  const std::string text = text_stl;
  EXPECT_THAT(cause("a.stl", text.substr(0, text.find("FACET"))), HasSubstr("cut off"));
  EXPECT_EQ(cause("a.stl", binary_stl("solid", corner).substr(0, 150)),
            "its header counts 2 triangles, but it holds 1; it may have been cut off");
  EXPECT_EQ(cause("a.stl", binary_stl("", {{}, {}, {}, {std::numeric_limits<float>::infinity(), 0, 0}})),
            "triangle 2: a vertex is not finite");
}

double area_of(const Mesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
  }
  return area;
}

TEST_F(ShapeFile, ObjFacesKeepTheirOrderAndTheirMaterialNames) {
  const MeshFile file = read_mesh(write("a.obj",
                                        "v 0 0 0\nv 2 0 0\nv 2 2 0\nf -3 -2 -1\nusemtl Material #25 \r\n"
                                        "f 1/1 2/1 3/1 4/1\nv 0 2 0\nf 1//1 1//1 2//1\nusemtl b\nf -1/1/1 1 2 # end"));
  using Corners = std::array<std::uint32_t, 3>;
  EXPECT_EQ(file.mesh.triangles, (std::vector<Corners>{{0, 1, 2}, {0, 1, 2}, {0, 2, 3}, {0, 0, 1}, {3, 0, 1}}));
  EXPECT_THAT(file.material_runs, testing::ElementsAre(testing::FieldsAre("", 1), testing::FieldsAre("Material #25", 4),
                                                       testing::FieldsAre("b", 5)));
  EXPECT_EQ(error_of([&] { read_mesh(write("a.obj", "v 0 0 0")); }), "holds no faces");
}

TEST_F(ShapeFile, StlTrianglesShareTheirVertices) {
  const Mesh mesh = read_mesh(write("a.stl", binary_stl("solid", corner))).mesh;
  EXPECT_EQ(mesh.vertices, corner);
  EXPECT_EQ(mesh.triangles, (std::vector<std::array<std::uint32_t, 3>>{{0, 1, 2}, {1, 2, 3}}));
}

TEST_F(ShapeFile, HeaderThatClaimsABillionTrianglesIsRefused) {
  for (const char* count : {"\x00\xCA\x9A\x3B", "\x01\xCA\x9A\x3B"}) {
    const std::string bytes = binary_stl("solid", corner).replace(80, 4, count, 4);
    EXPECT_THAT(error_of([&] { read_mesh(write("a.stl", bytes)); }), HasSubstr("its header counts 1,000,000,00"));
  }
}

// A triangle that strays outside the polygon makes the sum of the areas too large.
TEST(Polygon, TrianglesOfASkylineCoverExactlyItsArea) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const auto columns = static_cast<float>(2 + random.below(12));
    Mesh mesh{.vertices = {{columns, 0, 0}, {0, 0, 0}}};
    double area = 0;
    for (int column = 0; column < static_cast<int>(columns); ++column) {
      const auto height = static_cast<float>(1 + random.below(4));  // equal ones repeat a corner
      for (const int x : {column, column + 1}) mesh.vertices.push_back({static_cast<float>(x), height, 0});
      area += height;
    }
    const Quat turn = trial % 2 == 0 ? Quat{} : random.orientation();
    const std::size_t start = random.below(mesh.vertices.size());
    std::vector<std::uint32_t> corners;
    for (Vec3& vertex : mesh.vertices) {
      vertex = rotate(turn, vertex);
      corners.push_back(static_cast<std::uint32_t>((start + corners.size()) % mesh.vertices.size()));
    }
    add_polygon(mesh, corners);
    EXPECT_EQ(mesh.triangles.size(), corners.size() - 2);
    EXPECT_NEAR(area_of(mesh), area, 1e-3) << trial;
  }
}

TEST(Polygon, HoleThatIsJoinedToTheOutsideStaysOpen) {
  Mesh mesh{.vertices = {{0, 0, 0}, {3, 0, 0}, {3, 3, 0}, {0, 3, 0}, {1, 1, 0}, {1, 2, 0}, {2, 2, 0}, {2, 1, 0}}};
  add_polygon(mesh, std::vector<std::uint32_t>{0, 1, 2, 3, 0, 4, 5, 6, 7, 4});
  EXPECT_EQ(area_of(mesh), 8);
}

TEST_F(ShapeFile, OtherFormatsAreRefused) {
  EXPECT_THAT(cause("a.ply", "ply"), HasSubstr("OBJ or STL"));
  EXPECT_THAT(cause("a.obj", repeated(std::string("v\0", 2), 100)), HasSubstr("save it as UTF-8"));
  for (const char* name : {"a.obj", "a.stl"})
    EXPECT_THAT(cause(name, "version https://git-lfs.github.com/spec/v1\nsize 1\n"), HasSubstr("is a Git LFS pointer"));
  EXPECT_THAT(cause("a.obj", "v 0 0 0\nf 1 1 1\ncstype bspline\nsurf 0 1 0 1 1 1 1 1\n"),
              HasSubstr("line 4: a free-form surface"));
}

TEST_F(ShapeFile, TextMayBeWideOrHaveNamesInAnyCodePage) {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string_view(text_stl)) wide.append({letter, '\0'});
  EXPECT_EQ(vertices("a.stl", wide), corner);
  EXPECT_EQ(vertices("a.obj", "# \xA9 M\xFCller\xE9\nv 0 0 0\no \x8D\xBB\nv 0 0 3\nv 0 2 0\nv 1.5 0 0"), corner);
}

TEST_F(ShapeFile, OnlyFacesMakeTheSolid) {
  const std::string obj = "v 0 0 0\nv 1.5 0 0\nv 0 2 0\nv 0 0 3\nv 9 9 9\nf 1 3 2\nf 1 5\nf 5\nl 1 5\nf 1 2 4\n";
  EXPECT_EQ(vertices("a.obj", obj), corner);
  EXPECT_EQ(read_mesh(write("a.obj", obj)).mesh.triangles.size(), 2U);
}

TEST_F(ShapeFile, BinaryStlMayLackItsCountOrHaveBytesAfterIt) {
  const std::string counted = binary_stl("", corner);
  const std::string uncounted = std::string(counted).replace(80, 4, 4, '\0');
  for (const std::string& bytes :
       {uncounted, uncounted + "\r\n", uncounted + std::string(100, '\0'), counted + std::string(100, '\0'),
        counted + repeated("end solid\n", 5), counted + repeated("\x01\xF0", 40)})
    EXPECT_EQ(read_mesh(write("a.stl", bytes)).mesh.triangles.size(), 2U);
  EXPECT_EQ(cause("a.stl", std::string(counted).replace(80, 1, "\1")), "its header counts 1 triangles, but it holds 2");
}

}  // namespace
}  // namespace scree::tools
