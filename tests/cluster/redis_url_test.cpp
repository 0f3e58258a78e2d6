#include <roomwire/adapters/redis_options.hpp>

#include <string>
#include <string_view>
#include <utility>

#include "support/catch.hpp"

namespace redis_url_test {

std::string read(std::string_view url) {
  const auto parts = roomwire::parse_redis_url(url);
  if (!parts) return parts.error().message;
  return parts->user + '|' + parts->password + '|' + parts->host + '|' +
         std::to_string(parts->port) + '|' + parts->prefix;
}

TEST_CASE("a Redis URL is read into its parts", "[redis]") {
  CHECK(read("redis://cache") == "||cache|6379|roomwire:");
  CHECK(read("redis://cache:7000/") == "||cache|7000|roomwire:");
  CHECK(read("redis://:p@ss:w%2Fd%25@[::1]:1/3") == "|p@ss:w/d%|::1|1|roomwire:");
  CHECK(read("redis://ann:pw@10.0.0.1?prefix=my%20app:") == "ann|pw|10.0.0.1|6379|my app:");
  CHECK(read("redis://cache/0?prefix=") == "||cache|6379|");
}

TEST_CASE("a bad Redis URL is refused with its cause", "[redis]") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "starts with redis://"},
      {"cache:6379", "starts with redis://"},
      {"rediss://cache", "TLS"},
      {"redis://cache\r\n", "line end"},
      {"redis://", "host is empty"},
      {"redis://:pw@", "host is empty"},
      {"redis://cache:0", "port"},
      {"redis://cache:65536", "port"},
      {"redis://cache:", "port"},
      {"redis://[::1]6379", "port"},
      {"redis://[::1", "closing ]"},
      {"redis://:pass/word@cache", "%2F"},
      {"redis://secret@cache", "colon"},
      {"redis://:100%@cache", "two hex digits"},
      {"redis://:%-1@cache", "two hex digits"},
      {"redis://cache/zero", "database number"},
      {"redis://cache?db=1", "only parameter"},
      {"redis://cache?prefix=a&db=1", "only parameter"}};
  for (const auto& [url, cause] : cases) {
    CAPTURE(url, read(url));
    CHECK(read(url).find(cause) != std::string::npos);
  }
}

}  // namespace redis_url_test
