// A whiteboard server. Usage: [WHITEBOARD_REDIS_URL=URL] beast_whiteboard [PORT]
//
// Servers with the same URL share their rooms. For that, build with -DROOMWIRE_WITH_REDIS and
// -lhiredis. The URL is not an argument, since `ps` would show its password.
#include "beast_whiteboard.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#ifdef ROOMWIRE_WITH_REDIS
#include "whiteboard_redis.hpp"
#endif

namespace {

/// One board, `plans`. For an hour, the tokens `ann`, `bob` and `cat` are those of its owner, an
/// editor and a viewer.
whiteboard::database sample_records() {
  using whiteboard::role;
  const std::map<std::string, role> users{
      {"ann", role::owner}, {"bob", role::editor}, {"cat", role::viewer}};
  whiteboard::database records;
  for (const auto& [id, given] : users) {
    records.add_token(id, {id, std::chrono::steady_clock::now() + std::chrono::hours{1}});
    records.set_role("plans", id, given);
  }
  return records;
}

std::uint16_t parse_port(std::string_view text) {
  std::uint16_t port = 0;
  const char* const end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, port);
  if (read.ec == std::errc{} && read.ptr == end) return port;
  throw std::invalid_argument{"the port must be a number from 0 to 65535"};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::uint16_t port = argc > 1 ? parse_port(argv[1]) : 8080;
  const char* const redis_url = std::getenv("WHITEBOARD_REDIS_URL");

  boost::asio::io_context io;
  whiteboard::database records = sample_records();
  constexpr std::size_t max_members = 50;
  whiteboard::rooms boards{records, std::cerr, max_members};
  whiteboard::server site{io.get_executor(), records, boards};

#ifdef ROOMWIRE_WITH_REDIS
  std::optional<whiteboard::redis_node> node;
  if (redis_url != nullptr) node.emplace(io.get_executor(), redis_url, boards, std::cerr);
#else
  if (redis_url != nullptr) throw std::runtime_error{"for Redis, build with -DROOMWIRE_WITH_REDIS"};
#endif

  boost::asio::signal_set signals{io, SIGINT, SIGTERM};
  signals.async_wait([&](auto /*error*/, int /*signal*/) { site.stop([&] { io.stop(); }); });

  const auto address = site.listen(port);
  std::cout << "listening on http://" << address << '\n' << std::flush;
  io.run();
} catch (const std::exception& fault) {
  std::cerr << "whiteboard: " << fault.what() << '\n';
  return EXIT_FAILURE;
}
