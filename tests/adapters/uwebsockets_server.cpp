// The server of the end-to-end suite, over uWebSockets.
// No build of this project compiles this file: it needs a copy of uWebSockets.
#include <roomwire/adapters/uwebsockets.hpp>

#include <string>

#include "queried_room.hpp"

int main() {
  queried_room room;
  roomwire::uwebsockets_adapter sockets{room.hub};
  const auto admit = [](auto* answer, uWS::HttpRequest* request, auto* context) {
    answer->upgrade(queried_room::user{std::string{request->getQuery("id")},
                                       std::string{request->getQuery("name")}},
                    request->getHeader("sec-websocket-key"), {}, {}, context);
  };
  uWS::App app;
  sockets.route(app, "/ws", {.upgrade = admit});
  app.listen("127.0.0.1", 0, [](us_listen_socket_t* listener) {
    queried_room::announce(us_socket_local_port(0, reinterpret_cast<us_socket_t*>(listener)));
  });
  app.run();
}
