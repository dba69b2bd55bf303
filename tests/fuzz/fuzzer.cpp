// libFuzzer's entry points: scree_fuzz --target=NAME [--seed-into=FOLDER] [libFuzzer's options and folders]
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "fuzz/targets.hpp"
#include "scree/error.hpp"

namespace {

const scree::fuzz::Target* chosen = nullptr;

/// libFuzzer passes over options that start with two dashes.
std::string_view option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** values) {
  const std::span arguments(*values, static_cast<std::size_t>(*count));
  for (const scree::fuzz::Target& target : scree::fuzz::targets()) {
    if (target.name == option(arguments, "--target=")) chosen = &target;
  }
  if (chosen == nullptr) {
    std::cerr << "Give --target= one of:";
    for (const scree::fuzz::Target& target : scree::fuzz::targets()) std::cerr << ' ' << target.name;
    std::cerr << '\n';
    std::exit(2);
  }
  if (const std::filesystem::path folder = option(arguments, "--seed-into="); !folder.empty()) {
    std::filesystem::create_directories(folder);
    int number = 0;
    for (const std::string& seed : chosen->seeds())
      std::ofstream(folder / ("seed" + std::to_string(number++)), std::ios::binary) << seed;
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const scree::Error&) {
  return 0;
}
