#pragma once

#include <roomwire/presence/store.hpp>

#include <chrono>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "client/script.hpp"
#include "room.hpp"

namespace presence_room {

inline const std::string happy_ann = R"({"id":"a","mood":1})";

/// A real client with a presence store, subscribed to `r`.
struct visitor : client_tests::script {
  explicit visitor(std::string_view name) : identity{user(name)} {}

  void set(std::string_view fields) { people.update(parsed(fields)).value(); }

  std::string identity;
  std::optional<roomwire::client_subscription> topic = follow("r");
  roomwire::presence::store people{it, "r"};

  std::optional<roomwire::connection_id> id;
  std::list<roomwire::testing::memory_transport> downlinks;
  /// Off, what it sends is lost and it cannot connect.
  bool has_network = true;
};

/// A server and real clients, joined in memory.
class site {
 public:
  explicit site(roomwire::presence::options chosen = chatty()) : options_{std::move(chosen)} {
    start();
  }

  visitor& add(std::string_view name) { return visitors_.emplace_back(name); }

  /// The default is long enough for a client to reconnect.
  void run(long long ms = 10'000) {
    for (const long long end = now_ms_ + ms; now_ms_ < end;) {
      server->wait(20);
      now_ms_ += 20;
      for (visitor& each : visitors_) carry(each);
    }
  }

  /// Only the client notices.
  static void strand(visitor& who) {
    who.id.reset();
    who.link.closed();
  }

  void cut(visitor& who) {
    server->hub.closed(who.id.value());
    strand(who);
  }

  void restart() {
    for (visitor& each : visitors_) cut(each);
    start();
  }

  [[nodiscard]] std::string value_of(std::string_view key) const { return server->value_of(key); }

  std::optional<room> server;

 private:
  void start() {
    server.emplace(options_);
    server->hub.set_wall_time(roomwire::wall_time{std::chrono::hours{1}} +
                              std::chrono::milliseconds{now_ms_});
  }

  void carry(visitor& who) {
    who.it.advance(support::at(now_ms_));
    if (who.has_network && who.it.status() == roomwire::client_status::connecting) {
      who.id = server->hub.opened(who.downlinks.emplace_back(), who.identity);
      *who.socket = {};
      who.link.opened(*who.socket);
    }
    if (!who.id) return;
    for (const auto& each : who.socket->take()) {
      if (who.has_network) server->hub.received(*who.id, each.kind, each.bytes);
    }
    for (const auto& each : who.downlinks.back().take()) who.link.received(each.kind, each.bytes);
  }

  roomwire::presence::options options_;
  std::list<visitor> visitors_;
  long long now_ms_ = 0;
};

}  // namespace presence_room
