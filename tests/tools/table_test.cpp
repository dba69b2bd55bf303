#include <map>
#include <numbers>

#include "tools/process.hpp"
#include "tools/scratch.hpp"

namespace scree::tools {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Tables : public ScratchTest {
 protected:
  std::string scene_of(const std::string& csv, const std::string& keys = "") {
    write("t.csv", csv);
    return R"({"shapes": {"cube": {"type": "box", "half_extents": [1, 1, 1]}}, "materials": {"ice": {"friction": 0.03}},
               "tables": [{"file": "t.csv")" +
           keys + "}]}";
  }
  std::string cause_of(const std::string& csv, const std::string& keys = "") {
    const std::string message = refusal(scene_of(csv, keys));
    const std::string start = "tables[0]: " + (directory / "t.csv").string() + ": ";
    return message.starts_with(start) ? message.substr(start.size()) : message;
  }
};

std::string utf16(std::u16string_view text, int first_shift) {
  std::string bytes;
  for (const char16_t unit : text)
    bytes.append({static_cast<char>(unit >> first_shift), static_cast<char>(unit >> (8 - first_shift))});
  return bytes;
}

TEST_F(Tables, EverySpellingGivesTheSameBodies) {
  const std::u16string wide = u"name\tx\ty\tz\tradius\r\né€\t1250.5\t-2\t0\t0.009\r\n\t3\t4\t5\t1\r\n";
  for (const std::string& csv : std::vector<std::string>{
           "name,x,y,z,radius\né€,1250.5,-2,0,0.009\n,3,4,5,1",
           "\xEF\xBB\xBFRadius;Z;Y;X;NAME\r\n0,009;0;-2;1.250,5;é€\r\n;;;;\r\n\r\n1;5;4;3;\r\n",
           "Grains at x y z, 3 May\n\n,Name,Pos X,pos_y,position.z,r,\n,é€,\"1,250.50\",(2),0,9E-03,\n,,3,4,5,1\n",
           "sep=|\n\"name\"|x (m)|y [cm]|z / km|diameter_mm\r\"é€\"|1 250,5|−200|0|18\r|3|400|0,005|2000\r",
           "name;x;y;z;d\n;m;-;m;[mm]\né€; 1250.5 ;-2;0;18\nname;x;y;z;d\n;3;4;5;2 m\n# the end\n",
           "# x y z radius name\n  1250.5  -2 0\t0.009 é€\n3 4 5 1 \"\"\n# and that is the end\n",
           "x [m]  y [cm]  z (km)  radius [mm]  density [kg m-3] name\n1250.5 -200 0 9 1 é€\n3 400 0.005 1000 1 \"\"\n",
           "# x y z r name\n# m cm m mm -\n1250.5 -200 0 9 é€\n3 400 5 1000 \"\"\n",
           "x,y,z,r,name\r\r\n=\"1250.5\",-2,0,0.009,\"é€\" \r\r\n3,4,5,1\r\r\n\x1A",
           "x（m）,y,z,radius,name\n１２５０.５,2-,0,0.009,é€\n3,4,5,1\n",
           "x,y,z,\"radius\n(mm)\",name\n\"1250,5\",-2,0,9,é€\n3,4,5,1000\n", "\xFF\xFE" + utf16(wide, 0),
           "\xFE\xFF" + utf16(wide, 8)}) {
    SCOPED_TRACE(csv);
    const Scene scene = load(scene_of(csv));
    ASSERT_EQ(scene.bodies.size(), 2U);
    EXPECT_EQ(scene.bodies[0].position, (Position{1250.5, -2, 0}));
    EXPECT_EQ(scene.bodies[1].position, (Position{3, 4, 5}));
    EXPECT_EQ(std::get<Sphere>(scene.shapes[scene.bodies[0].shape.index]).radius, 0.009F);
    EXPECT_EQ(std::get<Sphere>(scene.shapes[scene.bodies[1].shape.index]).radius, 1);
    EXPECT_THAT(scene.names.bodies, testing::ElementsAre("é€"));
    EXPECT_THAT(scene.warnings, testing::IsEmpty());
  }
}

TEST_F(Tables, CellsReplaceTheTablesKeys) {
  const Scene scene =
      load(scene_of("name,East,y,z,material,motion,density (g/cm³),wy (rpm),Note,raduis\n"
                    "\"a,\"\"b\"\"\",1,2,3,ice,Static,2.5,60,hello\n'=c,4,5,6\nTotal,5,7,9\n",
                    R"(, "shape": "cube", "friction": 0.2, "mass": 3, "columns": {"east": "x", "Note": null})"));
  ASSERT_EQ(scene.bodies.size(), 2U);
  EXPECT_THAT(scene.names.bodies, testing::ElementsAre("a,\"b\"", "=c"));
  const BodyDefinition& first = scene.bodies[0];
  EXPECT_TRUE(first.material.friction == 0.03F && first.motion == Motion::Static && first.density == 2500 &&
              !first.mass);
  EXPECT_FLOAT_EQ(first.angular_velocity.y, 2 * std::numbers::pi_v<float>);
  EXPECT_TRUE(scene.bodies[1].material.friction == 0.2F && scene.bodies[1].mass == 3);
  EXPECT_THAT(scene.warnings,
              testing::ElementsAre(HasSubstr(R"(did you mean "radius")"), HasSubstr("row 4 looks like")));
}

TEST_F(Tables, ADoubtNamesItsRowAndCause) {
  const std::map<std::string, std::string> causes{
      {"x;y;z;r\n\n1,250;2;3;1", R"(row 3 has "1,250", whose mark may set off decimals or thousands)"},
      {"x;y;z;r\n1,5;2;3;1\n1.5;2;3;1", R"(row 3 has "1.5", with a decimal point, and row 2 has "1,5")"},
      {"x;y;z;r\n1,5;2;3;1\n1.500;2;3;1", R"(row 3, column "x": the mark in "1.500")"},
      {"x,y,z,r\n1,5,2,3,1", "row 2: has 5 cells, and the header has 4"},
      {"x,y,z,r\n1,,3,1", R"(row 2, column "y": is empty)"},
      {"x,y,z,r\n1,#REF!,3,1", R"(row 2, column "y": "#REF!" is not a number)"},
      {"x,y,z,r\n#N/A,2,3,1", R"(row 2, column "x": "#N/A" is not a number)"},
      {"x,y,z,r\n1,2,3,1\nNaN,NaN,NaN,NaN", R"(row 3, column "x": "NaN" is not a number)"},
      {"x,y,z,r\n1,2-May,3,1", R"(row 2, column "y": "2-May" is not a number)"},
      {"x,y,z,r\n1,2,3,-1", R"(row 2, column "r": must be positive)"},
      {"x,y,z,r\n1,2,3,\"1", "row 2: a quotation mark is never closed"},
      {"x,y,z (kg),r\n1,2,3,1", R"x(row 1, column "z (kg)": "kg" is not a known unit)x"},
      {"x,y,z,X\n1,2,3,1", R"(row 1: "x" and "X" are both)"},
      {"title\nx,y,r\n1,2,3", R"(row 2: the header has no column "z")"},
      {"1,2,3\n", "no row near the top names the columns"},
      {"x,y,z\n1,2,3", "row 2: has no radius, diameter or shape"},
      {"x,y,z,shape\n1,2,3,cub", R"(row 2, column "shape": "shapes" has no "cub"; did you mean "cube"?)"},
      {"x,y,z,r,qw\n1,2,3,1,1", R"(row 2, column "qx": is missing)"},
      {"x,y,z,r,qx,qy,qz,qw\n1,2,3,1,0,0,0,5", "tables[0].row[2].orientation: "},
      {"name,x,y,z,r\na,1,2,3,1\na,4,5,6,1", R"(tables[0].row[3].name: "a" is already used by tables[0].row[2])"},
      {"x y z r vx\n1 2 3 1 5\n1 2 3 5", "row 3: has 4 cells, and the header has 5; with spaces between cells"},
      {"pos x pos y pos z\n1 2 3", "row 2: has 3 cells, and the header has 6"},
      {"x y z id r\nmm mm mm mm\n1 2 3 4 5", "row 2: has 4 cells, and the header has 5"},
      {"x,y,z,r\n1 2 3 1", R"(row 2, column "x": "1 2 3 1" is not a number)"},
      {"x,y,z,r,mass (MG)\n1,2,3,1,1", R"x(row 1, column "mass (MG)": "MG" may be milli or mega)x"},
      {"x (Mm),y,z,r\n1,2,3,1", R"x(row 1, column "x (Mm)": "Mm" may be milli or mega)x"},
      {"name,x,y,z,r\n\"big\" rock,1,2,3,1\n\"small\",4,5,6,1", "row 2: text follows a closing quotation mark"},
      {"# x y z r\n1 2 3 1\n# r x y z\n1 4 5 6", "row 3: names the columns in another order"},
      {"\x1F\x8B\x08", "is compressed with gzip"},
      {"x,y,z,r\r\n\r\n1,2,3,1\r\n,,\r\n1,2,3,-1", R"(row 5, column "r")"},
      {"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"},
      {"PK\x03\x04", "is a workbook"}};
  for (const auto& [csv, cause] : causes) EXPECT_THAT(cause_of(csv), StartsWith(cause));
  EXPECT_EQ(load(scene_of("x;y;z;r\n1,250;2;3;1", R"(, "decimal": ",")")).bodies[0].position.x, 1.25);
  EXPECT_EQ(load(scene_of("x;y;z;r\n1,250;2;3;1", R"(, "decimal": ".")")).bodies[0].position.x, 1250);
}

TEST_F(Tables, QuotesInCommentsAndTitlesLoseNoRows) {
  for (const std::string csv : {"# columns: \"x\", \"y\", \"z\" and \"r\" in metres\nx,y,z,r\n1,2,3,1\n4,5,6,1\n",
                                "\"Sample 7\" scanned in May\r\nx,y,z,r\r\n1,2,3,1\r\n4,5,6,1",
                                "x y z r\n# from \"Sample 7\".\n1 2 3 1\n4 5 6 1\n# the \"end",
                                "x,y,z,r\n# sieves: 1/2,\"fine\n1,2,3,1\n# sieve 3/4\"\n4,5,6,1\n"}) {
    const Scene scene = load(scene_of(csv));
    ASSERT_EQ(scene.bodies.size(), 2U) << csv;
    EXPECT_EQ(scene.bodies[0].position, (Position{1, 2, 3})) << csv;
    EXPECT_THAT(scene.warnings, testing::IsEmpty()) << csv;
  }
  EXPECT_THAT(load(scene_of("name,x,y,z,r\n#b,1,2,3,1")).warnings,
              testing::ElementsAre(testing::HasSubstr("row 2 is read as a body")));
}

TEST_F(Tables, OtherEncodingsMustBeNamed) {
  const std::string csv = "name,x,y,z,r\na,0,0,0,1\n\xE9\x80,1,2,3,1\n";
  const auto second_name = [&](const std::string& bytes, const std::string& encoding) {
    return load(scene_of(bytes, R"(, "encoding": ")" + encoding + '"')).names.bodies.at(1);
  };
  EXPECT_EQ(second_name(csv, "windows-1252"), "é€");
  EXPECT_EQ(second_name(csv, "windows-1251"), "йЂ");
  EXPECT_EQ(second_name("name,x,y,z,r\na,0,0,0,1\n\x8D\xBB,1,2,3,1", "Shift_JIS"), "砂");
  EXPECT_EQ(second_name("\xEF\xBB\xBFname,x,y,z,r\na,0,0,0,1\né,1,2,3,1", "windows-1252"), "é");
  const std::string unmarked = utf16(u"name,x,y,z,r\na,0,0,0,1\né,1,2,3,1", 0);
  EXPECT_EQ(second_name(unmarked, "UTF-16LE"), "é");

  const auto asks_at = [](const std::string& line) {
    return testing::AllOf(StartsWith(line), HasSubstr(R"("encoding")"));
  };
  EXPECT_THAT(cause_of(csv), asks_at("line 3, column 1: this is not UTF-8"));
  EXPECT_THAT(cause_of(unmarked), asks_at("line 1, column 2: a zero byte"));
  EXPECT_THAT(cause_of("x,y,z,r,name\r1,2,3,1,caf\x8E\r"), asks_at("line 2, column 12: "));
  EXPECT_THAT(cause_of("x,y,z,r,note\r\n" + repeated("1,2,3,1,é€\r\n", 5000) + "\xFF"),
              asks_at("line 5002, column 1: "));
  EXPECT_THAT(cause_of(csv, R"(, "encoding": "ansi?")"), StartsWith(R"(the encoding "ansi?" is unknown)"));
}

TEST_F(Tables, MegaIsNotMilli) {
  const Scene scene = load(scene_of("x,y,z,r (MM),mass,density (Mg/m3)\n0,0,0,1,2 Mg\n0,0,0,1,2 mg\n0,0,0,1,,2.65"));
  EXPECT_EQ(scene.bodies.at(0).mass, 2000);
  EXPECT_EQ(scene.bodies.at(1).mass, 2e-6F);
  EXPECT_EQ(scene.bodies.at(2).density, 2650);
}

TEST_F(Tables, AHeadingIsReadInTheLightOfItsNeighbours) {
  const auto first = [&](const std::string& csv, const std::string& keys = "") {
    const Scene scene = load(scene_of(csv, R"(, "shape": {"type": "sphere", "radius": 7})" + keys));
    return std::pair(scene.bodies.at(0), std::get<Sphere>(scene.shapes[scene.bodies[0].shape.index]).radius);
  };
  EXPECT_EQ(first("X,Y,Z,R,G,B\n1,2,3,200,180,90").second, 7);
  EXPECT_EQ(first("x,y,z,r,B,G,R\n1,2,3,4,200,180,90").second, 4);
  EXPECT_EQ(first("X,Y,Z,R,G,B\n1,2,3,200,180,90", R"(, "columns": {"R": "radius"})").second, 200);

  const BodyDefinition body =
      first("velocity:0,velocity:1,velocity:2,omega_2,omega_1,omega_0,Points:0,Points:1,Points:2\n1,2,3,4,5,6,7,8,9")
          .first;
  EXPECT_EQ(body.velocity, (Vec3{1, 2, 3}));
  EXPECT_EQ(body.angular_velocity, (Vec3{6, 5, 4}));
  EXPECT_EQ(first("x,y,z,V1,V2,V3\n0,0,0,1,2,3").first.velocity, Vec3{});
  EXPECT_EQ(first("x,y,z,v0\n0,0,0,1").first.velocity, Vec3{});
  EXPECT_EQ(first("x y z c_v[2]\n0 0 0 5", R"(, "columns": {"c_v[2]": "vy"})").first.velocity, (Vec3{0, 5, 0}));
}

TEST_F(Tables, ALammpsDumpGivesOneFrame) {
  const auto frame = [](const std::string& step, const std::string& box, const std::string& atoms) {
    return "ITEM: TIMESTEP\n" + step + "\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS " + box +
           "\nITEM: ATOMS id type radius " + atoms;
  };
  const std::string upright = "pp pp pp\n-1 9\n0 4\n2 4";
  const std::string dump =
      frame("0", upright, "xs ys zs\n1 1 1 0.5 0.25 1\n2 1 1 0 0 0\n") +
      // The edges are (10, 0, 0), (2, 4, 0) and (-1, 1, 2), from (0, 0, 2).
      frame("10", "xy xz yz pp pp pp\n-1 12 2\n0 5 -1\n2 4 1", "xs ys zs\n1 1 1 0.5 0.25 1\n2 1 1 0 0 0\n") +
      frame("20", "abc origin pp pp pp\n10 0 0 0\n2 4 0 0\n-1 1 2 2", "xs ys zs\n1 1 1 0.5 0.25 1\n2 1 1 0 0 0\n") +
      frame("1000000", upright, "xu yu zu vx vy vz\n1 1 1 1.5 2.5 3.5 0.1 0.2 0.3 \n2 1 0.5 4 5 6 0 0 0 \n");
  const Scene scene = load(scene_of(dump));
  ASSERT_EQ(scene.bodies.size(), 2U);
  EXPECT_EQ(scene.bodies[0].position, (Position{1.5, 2.5, 3.5}));
  EXPECT_EQ(scene.bodies[0].velocity, (Vec3{0.1F, 0.2F, 0.3F}));
  EXPECT_THAT(scene.warnings, testing::IsEmpty());
  const auto first_at = [&](const std::string& step) {
    return load(scene_of(dump, R"(, "step": )" + step)).bodies.at(0).position;
  };
  EXPECT_EQ(first_at("0"), (Position{4, 1, 4}));
  EXPECT_EQ(first_at("10"), (Position{4.5, 2, 4}));
  EXPECT_EQ(first_at("20"), (Position{4.5, 2, 4}));

  EXPECT_EQ(cause_of(dump, R"(, "step": 5)"), "is a LAMMPS dump with no atoms at step 5");
  EXPECT_THAT(cause_of(dump.substr(0, dump.rfind("2 1 0.5"))), StartsWith("row 42: 1 of the frame's 2 atoms follow"));
  EXPECT_THAT(cause_of(frame("0", upright, "x y z\n1 1 1 0 0 0\n2 1 -1 0 0 0\n")),
              StartsWith(R"(row 11, column "radius")"));
  EXPECT_THAT(cause_of(dump.substr(0, dump.size() - 2)), StartsWith("row 42: 1 of the frame's 2 atoms follow"));
  EXPECT_THAT(cause_of(dump + "ITEM: TIMESTEP\n2000000\nITEM: NUM"), StartsWith("is cut off at step 2000000"));
  EXPECT_THAT(cause_of("ITEM: UNITS\ncgs\n" + dump), StartsWith(R"(row 2: the dump is in "cgs" units)"));
}

TEST_F(Tables, AStateFileReadsBack) {
  const std::string start =
      R"({"steps": 20, "bodies": [{"name": " -ground", "motion": "static", "shape": {"type": "plane"}}],
      "fill": [{"count": 20, "name": "a;b", "shape": {"type": "box", "half_extents": [0.2, 0.3, 0.4]}, "orientation": "random",
                "angular_velocity_spread": 3, "region": {"min": [0, 0, 0], "max": [4, 4, 4]}}])";
  SceneWorld ran = make_world(load(start + "}"), {.threads = 1});
  for (int step = 0; step < 20; ++step) ran.step(1.0F / 60);
  ASSERT_EQ(wait_for(start_program(directory, SCREE_PROGRAM, "run scene.json --every 10 --state s.csv")), 0);

  const Scene updated = load(start + R"(, "tables": [{"file": "s.csv", "update": true}]})");
  const Scene added = load(R"({"tables": [{"file": "s.csv", "ids": [1, null], "particle": true, "mass": 1}]})");
  ASSERT_EQ(added.bodies.size(), 20U);
  for (std::size_t id = 1; id <= 20; ++id) {
    for (const BodyDefinition& body : {updated.bodies[id], added.bodies[id - 1]}) {
      EXPECT_EQ((BodyState{body.position, body.orientation, body.velocity, body.angular_velocity}),
                ran.world.state(ran.bodies()[id]));
    }
  }
  EXPECT_EQ(load(start + R"(, "tables": [{"file": "s.csv", "update": true, "step": 0}]})").bodies[7].position,
            load(start + "}").bodies[7].position);
}

TEST_F(Tables, DamagedTablesGiveAnErrorOrBodies) {
  const std::string sound = "sep=;\nname;x (mm);y;z;r\n\"a\";1.000,5;(2);3e1;0,5 m\n;4;5;6;1\n";
  constexpr std::string_view marks = "\"\r\n;,.()[ #e-\xFF\xC3";
  Random random(2);
  int read = 0;
  for (int i = 0; i < 200; ++i) {
    std::string csv = sound;
    for (int edit = 0; edit < 2; ++edit)
      csv.replace(random.below(csv.size()), random.below(3), 1, marks[random.below(marks.size())]);
    const std::string message = error_of([&] { make_world(load(scene_of(csv)), {.threads = 1}); });
    read += message == "no error" ? 1 : 0;
    EXPECT_TRUE(message == "no error" || message.find("tables[0]") != std::string::npos) << message;
  }
  EXPECT_GT(read, 0);
}

}  // namespace
}  // namespace scree::tools
