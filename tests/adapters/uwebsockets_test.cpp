// No build of this project compiles this file: it needs a copy of uWebSockets.
#include <roomwire/adapters/uwebsockets.hpp>

#include <chrono>
#include <future>
#include <thread>

#include "support/catch.hpp"
#include "support/loopback_rig.hpp"

namespace uwebsockets_test {

using namespace roomwire;

/// The shortest that the library takes is 8, but it counts in steps of 4 seconds.
constexpr unsigned short idle_seconds = 12;

class rig final : public support::loopback_rig {
 public:
  rig() {
    loop_ = std::thread{[this] { run(); }};
    listening_.get_future().wait();
  }

  ~rig() override {
    post([this] { app_->close(); });
    loop_.join();
    CHECK(hub.stats().connections == 0);
  }

 private:
  void run() {
    uwebsockets_adapter sockets{hub};
    uWS::App app;
    sockets_ = &sockets;
    app_ = &app;
    sockets.route(app, "/", {.compression = uWS::SHARED_COMPRESSOR, .idleTimeout = idle_seconds});
    app.listen("127.0.0.1", 0, [this](us_listen_socket_t* listener) {
      port = static_cast<std::uint16_t>(
          us_socket_local_port(0, reinterpret_cast<us_socket_t*>(listener)));
      listening_.set_value();
    });
    app.run();
  }

  void post(std::function<void()> task) override { sockets_->post(std::move(task)); }

  std::promise<void> listening_;
  uwebsockets_adapter<>* sockets_ = nullptr;
  uWS::App* app_ = nullptr;
  std::thread loop_;
};

TEST_CASE("uWebSockets passes the transport checks") {
  rig server;
  CHECK(testing::check_transport(server, {.idle_timeout = std::chrono::seconds{idle_seconds},
                                          .compresses_by_message = true}) == support::no_failures);
}

}  // namespace uwebsockets_test
