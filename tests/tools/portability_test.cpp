// What differs from one system to another: names, line ends, large files, and files that are in use.
#include "input/from_text.hpp"
#include "output/spool.hpp"
#include "state/checkpoint/replace_file.hpp"
#include "tools/program.hpp"

namespace scree::tools {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Portability = Program;

TEST_F(Portability, NamesMayHaveSpacesAndAnyLetters) {
  fs::create_directory(directory / u8"été 日本");
  std::ofstream(directory / u8"été 日本/à 形.obj") << "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
  std::ofstream(directory / u8"été 日本/scène.json")
      << R"({"steps": 2, "bodies": [{"shape": {"type": "hull", "file": "à 形.obj"}}]})";
  const std::string run = "run 'été 日本/scène.json' --state 'été 日本/状 態.csv' --save 'été 日本/é.snap' ";
  for (int time = 0; time < 2; ++time)
    ASSERT_EQ(scree(run + "--vtk 'été 日本/図' --record 'été 日本/動.glb'"), 0) << read("errors");
  std::set<fs::path> names;
  for (const auto& entry : fs::directory_iterator(directory / u8"été 日本")) names.insert(entry.path().filename());
  EXPECT_EQ(names, (std::set<fs::path>{u8"à 形.obj", u8"scène.json", u8"状 態.csv", u8"é.snap", u8"図", u8"動.glb"}));
  EXPECT_EQ(scree("diff 'été 日本/é.snap' 'été 日本/状 態.csv'"), 0);
  EXPECT_THAT(usage_error("run 無.json"), HasSubstr("無.json: cannot be read"));
}

TEST_F(Portability, StandardOutputCarriesTheBytesOfAFile) {
  for (const std::string flag : {"--state", "--save", "--record"}) {
    ASSERT_EQ(scree("run drop.json " + flag + " file.glb"), 0);
    EXPECT_THAT(read("out"), testing::Not(HasSubstr("\r")));
    ASSERT_EQ(scree("run drop.json " + flag + " -"), 0);
    EXPECT_TRUE(read("out") == read("file.glb")) << flag;
  }
}

TEST_F(Portability, TheNullDeviceTakesSeveralOutputs) {
  EXPECT_EQ(scree("run drop.json --state " + null_device + " --save " + null_device + " --record " + null_device), 0)
      << read("errors");
  EXPECT_THAT(file_names(), ElementsAre("drop.json", "errors", "out"));
}

TEST_F(Portability, SeekingReachesPastFourGigabytes) {
  const fs::path path = write("large", "");
  constexpr std::uint64_t offset = (std::uint64_t{1} << 32) + 5;
  std::FILE* file = files::open_partial(path);
  ASSERT_NE(file, nullptr);
  EXPECT_TRUE(files::seek(file, offset));
  std::fputc('x', file);
  std::fclose(file);
  EXPECT_EQ(fs::file_size(path), offset + 1);
}

TEST_F(Portability, ASpoolGrowsAfterItWasRead) {
  std::string all;
  {
    Spool spool(directory / "target");
    spool.append("one\r\n\x1A");
    std::array<std::byte, 2> start{};
    spool.read(0, start);
    spool.append("two\n");
    spool.read_blocks([&](std::string_view block) { all += block; }, 1);
  }
  EXPECT_EQ(all, "ne\r\n\x1Atwo\n");
  EXPECT_THAT(temporaries(), IsEmpty());
}

TEST_F(Portability, AFileThatIsReadForAMomentIsStillReplaced) {
  OutputFile file(write("a", "old"));
  file.write("new");
  std::thread reader([stream = std::ifstream(directory / "a")]() mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    stream.close();
  });
  EXPECT_NO_THROW(file.commit());
  reader.join();
  EXPECT_EQ(read("a"), "new");
}

TEST(FromText, TakesOnlyAWholeDecimalNumber) {
  EXPECT_EQ(from_text<double>("-1.5e-3"), -0.0015);
  EXPECT_EQ(from_text<double>("5e-324"), std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(from_text<float>("-inf"), -std::numeric_limits<float>::infinity());
  // Just over halfway between two floats. By way of a double, it would round down.
  EXPECT_EQ(from_text<float>("1.00000005960464477539062501"), 1 + std::numeric_limits<float>::epsilon());
  for (const char* text : {"", " 1", "1 ", "+1", "1,5", "0x10", "1e", "1e999", "1e-999"})
    EXPECT_EQ(from_text<double>(text), std::nullopt) << text;
}

#ifdef _WIN32
TEST_F(Portability, NamesThatDifferInCaseAreOneFile) {
  EXPECT_THAT(usage_error("run drop.json --state é.csv --log É.CSV"), HasSubstr("would overwrite"));
  EXPECT_THAT(usage_error("run drop.json --state DROP.JSON"), HasSubstr("would overwrite the scene"));
}

TEST_F(Portability, ForbiddenNamesAndReadOnlyFilesAreRefusedBeforeTheRun) {
  EXPECT_THAT(usage_error("run drop.json --state 12:30.csv"), HasSubstr("a name cannot hold"));
  fs::permissions(write("kept.csv", "earlier"), fs::perms::owner_read);
  EXPECT_THAT(usage_error("run drop.json --state kept.csv"), HasSubstr("it is read-only"));
  fs::permissions(directory / "kept.csv", fs::perms::owner_all);
}
#endif

}  // namespace
}  // namespace scree::tools
