// The program that .ci/full runs in each build.
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "parallel/test_executors.hpp"
#include "robustness/every_feature.hpp"

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  if (arguments.size() != 4 || (arguments[0] != "auto" && arguments[0] != "baseline") ||
      (arguments[2] != "save" && arguments[2] != "resume")) {
    std::cerr << "Usage: every_feature auto|baseline THREADS|plainTHREADS save|resume FILE\n";
    return 2;
  }
  const bool is_plain = arguments[1].starts_with("plain");
  const int threads = std::stoi(arguments[1].substr(is_plain ? 5 : 0));
  scree::ThreadExecutor executor(static_cast<std::size_t>(threads));
  const scree::ResumeOptions execution{.threads = threads,
                                       .isa = arguments[0] == "auto" ? scree::Isa::Auto : scree::Isa::Baseline,
                                       .executor = is_plain ? &executor : nullptr};
  const bool saves = arguments[2] == "save";
  std::fstream file(arguments[3], std::ios::binary | (saves ? std::ios::out : std::ios::in));
  std::cout << std::hex << (saves ? play_every_feature(execution, file) : resume_every_feature(execution, file))
            << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "every_feature: " << error.what() << '\n';
  return 1;
}
