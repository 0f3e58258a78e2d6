#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "support/vectors.hpp"

namespace support {

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

struct outcome {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] std::string last_line() const {
    const std::string lines = "\n" + out.substr(0, out.size() - 1);
    return lines.substr(lines.rfind('\n') + 1);
  }
};

/// Runs commands as a user types them, in a folder of its own and with `roomwire` on the path.
class shell {
 public:
  shell() {
    std::string name = (std::filesystem::temp_directory_path() / "roomwire-XXXXXX").string();
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder_ = name;
  }
  shell(const shell&) = delete;
  shell& operator=(const shell&) = delete;
  ~shell() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void write(std::string_view name, std::string_view bytes) const {
    std::ofstream{folder_ / name, std::ios::binary} << bytes;
  }

  /// `$SOURCE` is the top of the checkout.
  [[nodiscard]] outcome run(std::string_view command, std::string_view input = {}) const {
    write(".command", command);
    write(".in", input);
    const std::string line = "cd '" + folder_.string() +
                             "' && SOURCE='" ROOMWIRE_SOURCE_DIR "' PATH='" +
                             std::filesystem::path{ROOMWIRE_TOOL}.parent_path().string() +
                             "':\"$PATH\" sh .command <.in >.out 2>.err";
    const int ending = std::system(line.c_str());
    outcome ran{WEXITSTATUS(ending), read_file(folder_ / ".out"), read_file(folder_ / ".err")};
    UNSCOPED_INFO("$ " << command << "\n" << ran.out.substr(0, 4000) << ran.err);
    return ran;
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace support
