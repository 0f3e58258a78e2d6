#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

/// Ends the run, and so keeps the input, unless the property holds.
#define ROOMWIRE_REQUIRE(...) \
  ((__VA_ARGS__) ? static_cast<void>(0) : ::fuzz::broken(#__VA_ARGS__, __FILE__, __LINE__))

namespace fuzz {

[[noreturn]] inline void broken(const char* property, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, property);
  std::abort();
}

inline std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// A copy with nothing around it, so that the sanitizer sees a read past its end or after it goes.
class fenced {
 public:
  explicit fenced(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {}

  [[nodiscard]] std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

/// Hands out an input from the front. Past its end, bytes are 0 and text is empty.
class input {
 public:
  explicit input(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint8_t byte() { return empty() ? 0 : static_cast<std::uint8_t>(take(1)[0]); }

  /// Up to the next `end`, which is passed over.
  std::string_view until(char end) {
    const std::string_view taken = take(rest_.find(end));
    take(1);
    return taken;
  }

 private:
  std::string_view rest_;
};

}  // namespace fuzz
