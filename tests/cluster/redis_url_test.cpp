#include <roomwire/adapters/redis_options.hpp>

#include <string>
#include <string_view>
#include <utility>

#include "support/catch.hpp"

namespace redis_url_test {

std::string read(std::string_view url) {
  const auto parts = roomwire::parse_redis_url(url);
  if (!parts) return parts.error().message;
  std::string all = parts->user + '|' + parts->password + '|' + parts->host + '|' +
                    std::to_string(parts->port) + '|' + parts->prefix;
  if (!parts->socket_path.empty()) all += " at " + parts->socket_path;
  if (const auto& tls = parts->tls) {
    all += (tls->verify_peer ? " verified " : " unverified ") + tls->ca_file + '|' +
           tls->certificate_file + '|' + tls->key_file + '|' + tls->server_name;
  }
  return all;
}

TEST_CASE("a Redis URL is read into its parts", "[redis]") {
  CHECK(read("redis://cache") == "||cache|6379|roomwire:");
  CHECK(read("redis://cache:7000/") == "||cache|7000|roomwire:");
  CHECK(read("redis://:p@ss:w%2Fd%25@[::1]:1/3") == "|p@ss:w/d%|::1|1|roomwire:");
  CHECK(read("redis://ann:pw@10.0.0.1?prefix=my%20app:") == "ann|pw|10.0.0.1|6379|my app:");
  CHECK(read("redis://cache/0?prefix=") == "||cache|6379|");
}

TEST_CASE("the URLs of providers and other clients are read", "[redis]") {
  CHECK(read("valkey://cache:7000?db=0") == "||cache|7000|roomwire:");
  CHECK(read("redis://cache?family=0&username=ann&password=p%26w&protocol=3&prefix=a=") ==
        "ann|p&w|cache|6379|a=");
  CHECK(read("rediss://default:pw@cache:6380") == "default|pw|cache|6380|roomwire: verified |||");
  CHECK(read("valkeys://cache/0?ssl_cert_reqs=none") == "||cache|6379|roomwire: unverified |||");
  CHECK(read("rediss://[::1]?ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs=/my%20ca.pem&ssl_certfile=c"
             "&ssl_keyfile=k&ssl_server_name=cache") ==
        "||::1|6379|roomwire: verified /my ca.pem|c|k|cache");
  CHECK(read("unix:///run/redis@1.sock?db=2") == "||127.0.0.1|6379|roomwire: at /run/redis@1.sock");
  CHECK(read("redis+unix://ann:p@w@my/r.sock") == "ann|p@w|127.0.0.1|6379|roomwire: at my/r.sock");
}

TEST_CASE("a bad Redis URL is refused with its cause", "[redis]") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "starts with redis://"},
      {"cache:6379", "starts with redis://"},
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
      {"redis://cache?db=one", "are numbers"},
      {"redis://cache?db", "NAME=VALUE"},
      {"redis://cache?prefix=a&colour=1", "the parameters of a Redis URL are"},
      {"redis://cache?ssl=true", "rediss://"},
      {"redis://cache?ssl_ca_certs=/ca.pem", "rediss://"},
      {"rediss://cache?ssl_cert_reqs=optional", "required or none"},
      {"rediss://cache?ssl_ciphers=ALL", "the TLS parameters"},
      {"rediss://cache?ssl_keyfile=key.pem", "needs a certificate"},
      {"rediss://redis://cache", "port"},
      {"rediss://cache?ssl_ca_certs=a%00b", "NUL"},
      {"unix:///run/a%00b", "NUL"},
      {"unix://", "socket is empty"},
      {"unix://:pass/word@/run/redis.sock", "%2F"},
      {"unix://:pass@word/rest@/run/redis.sock", "%2F"}};
  for (const auto& [url, cause] : cases) {
    CAPTURE(url, read(url));
    CHECK(read(url).find(cause) != std::string::npos);
  }
}

}  // namespace redis_url_test
