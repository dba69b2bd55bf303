#pragma once

#include <map>

#include "tools/program.hpp"

namespace scree::tools {

using Row = std::map<std::string, double>;

class Log : public Program {
 protected:
  /// Empty fields are left out.
  std::vector<Row> log_of(const std::string& scene, const std::string& flags = "") {
    write("scene.json", scene);
    EXPECT_EQ(scree("run scene.json --log l.csv " + flags), 0) << read("errors");
    const std::vector<std::string> lines = split(read("l.csv"), '\n');
    const std::vector<std::string> columns = split(lines.at(0), ',');
    std::vector<Row> rows;
    for (const std::string& line : std::span(lines).subspan(1)) {
      const std::vector<std::string> fields = split(line + ",", ',');
      EXPECT_EQ(fields.size(), columns.size());
      rows.emplace_back();
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (!fields[i].empty()) rows.back()[columns.at(i)] = std::stod(fields[i]);
      }
    }
    return rows;
  }
};

}  // namespace scree::tools
