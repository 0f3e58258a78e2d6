#pragma once

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>

#include <cstdio>
#include <string>

/// What tests/interop/wire.test.js asks of a server, apart from its sockets.
struct queried_room {
  struct user {
    std::string id;
    std::string name;
  };

  static roomwire::json::object shown(const user& who) {
    return roomwire::json::object{}.add("id", who.id).add("name", who.name);
  }

  static void announce(int port) {
    static_cast<void>(std::printf("listening on http://127.0.0.1:%d\n", port));
    static_cast<void>(std::fflush(stdout));
  }

  roomwire::hub<user> hub{roomwire::seed{1}};
  roomwire::cursor::service cursors{hub, shown};
  roomwire::presence::service presence{hub, shown, {.any_client_field = true}};
};
