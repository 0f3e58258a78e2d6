// Serves a whiteboard's rooms over Boost.Beast, at ws://HOST:PORT/ws?token=TOKEN
// It also answers /healthz and /metrics.
#pragma once

#include <roomwire/adapters/beast_server.hpp>
#include <roomwire/server/prometheus.hpp>
#include <roomwire/server/shutdown.hpp>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "whiteboard_rooms.hpp"

namespace whiteboard {

namespace asio = boost::asio;

class server {
 public:
  server(const asio::any_io_executor& executor, database& records, rooms& boards)
      : records_{&records},
        boards_{&boards},
        shutdown_{boards.hub},
        sockets_{executor, boards.hub, {.close_timeout = std::chrono::seconds{3}}} {}

  /// Gives the address that it got.
  asio::ip::tcp::endpoint listen(asio::ip::port_type port) {
    return http_.listen({asio::ip::address_v4::loopback(), port});
  }

  /// Tells the clients to reconnect, and closes them. `done` runs when the last has gone, which
  /// takes at most `close_timeout`.
  void stop(std::function<void()> done) {
    shutdown_.begin();
    sockets_.when_empty(std::move(done));
  }

 private:
  roomwire::http_outcome<account> route(const roomwire::http_request& request) {
    if (request.path == "/metrics") return metrics();
    if (shutdown_.has_begun()) return roomwire::http_answer{503, "shutting down\n"};
    if (request.path == "/healthz") return roomwire::http_answer{200, "ok\n"};
    return admit(request);
  }

  [[nodiscard]] roomwire::http_answer metrics() const {
    return {.body = roomwire::to_prometheus(boards_->hub.metrics()),
            .content_type = std::string{roomwire::prometheus_content_type}};
  }

  /// The C++ client stops at a 401, and tries again after a 503; a page cannot tell them apart.
  /// With a cookie in place of the token, check the request's origin too.
  roomwire::http_outcome<account> admit(const roomwire::http_request& request) try {
    constexpr std::string_view name = "token=";
    const std::string token{request.query.starts_with(name) ? request.query.substr(name.size())
                                                            : ""};
    const auto holder = records_->find_login(token);
    if (!holder) return roomwire::http_answer{401, "the token is missing or not valid\n"};
    return account{holder->user_id, records_->name_of(holder->user_id), holder->expires_at};
  } catch (const database_error&) {
    return roomwire::http_answer{503, "try again later\n"};
  }

  database* records_;
  rooms* boards_;
  roomwire::graceful_shutdown shutdown_;
  roomwire::beast_adapter<account> sockets_;
  roomwire::beast_server<account> http_{sockets_, [this](auto& request) { return route(request); }};
};

}  // namespace whiteboard
