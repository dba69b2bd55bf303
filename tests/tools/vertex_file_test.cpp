#include "input/vertex_file.hpp"

#include <bit>
#include <limits>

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

class VertexFile : public ScratchTest {
 protected:
  std::vector<Vec3> vertices(const std::string& name, const std::string& bytes) {
    return read_vertices(write(name, bytes));
  }
  std::string cause(const std::string& name, const std::string& bytes) {
    return error_of([&] { vertices(name, bytes); });
  }
};

TEST_F(VertexFile, ObjIsReadAsExportersWriteIt) {
  EXPECT_EQ(
      vertices("a.obj",
               "\xEF\xBB\xBFv 0 0 0 # origin\r\nmtllib missing.mtl\r\no corner\rv\t+1.5  0 0 1\nvn 7 7 7\nvt 8 8\n"
               "f 1/1/1 2//1 4\nv 0 2. \\\n 0 0.5 0.5 0.5\n\nv 0 0 .3e1\nf -1 -2 -4"),
      corner);
}

TEST_F(VertexFile, TextStlIsRead) { EXPECT_EQ(vertices("a.STL", text_stl), corner); }

TEST_F(VertexFile, BinaryStlIsReadWhateverItsHeaderSays) {
  EXPECT_EQ(vertices("a.stl", binary_stl("made by a scanner", corner)), corner);
  EXPECT_EQ(vertices("a.stl", binary_stl("solid corner\nfacet normal", corner)), corner);
}

TEST_F(VertexFile, DamagedObjIsRefusedByLine) {
  EXPECT_EQ(cause("a.obj", "v 0 0 0\r\nv 1 0"), "line 2: a vertex needs three numbers");
  EXPECT_EQ(cause("a.obj", "v 0,5 0 0"), R"(line 1: "0,5" is not a finite number)");
  EXPECT_EQ(cause("a.obj", "v nan 0 0"), R"(line 1: "nan" is not a finite number)");
  EXPECT_EQ(cause("a.obj", "v 1e40 0 0"), R"(line 1: "1e40" is too large)");
  EXPECT_EQ(cause("a.obj", "v 0 0 0\nf 1 -2 1"), R"(line 2: "-2" names no vertex)");
  EXPECT_EQ(cause("a.obj", "v 0 0 0\nf 1 5 1\n"), "line 2: a face names vertex 5, but the file has 1");
  EXPECT_EQ(cause("a.obj", "<html>"), "holds no vertices");
}

TEST_F(VertexFile, DamagedStlIsRefused) {
  const std::string text = text_stl;
  EXPECT_THAT(cause("a.stl", text.substr(0, text.find("FACET"))), HasSubstr("cut off"));
  EXPECT_EQ(cause("a.stl", binary_stl("solid", corner).substr(0, 150)),
            "its header counts 2 triangles, but it holds 1; it may have been cut off");
  EXPECT_EQ(cause("a.stl", binary_stl("", {{}, {}, {}, {std::numeric_limits<float>::infinity(), 0, 0}})),
            "triangle 2: a vertex is not finite");
}

TEST_F(VertexFile, OtherFormatsAreRefused) {
  EXPECT_THAT(cause("a.ply", "ply"), HasSubstr("OBJ or STL"));
  const std::string wide = "\xFF\xFE" + repeated(std::string("v\0", 2), 100);
  EXPECT_THAT(cause("a.obj", wide), HasSubstr("UTF-16"));
  EXPECT_THAT(cause("a.stl", wide), HasSubstr("UTF-16"));
}

}  // namespace
}  // namespace scree::tools
