#pragma once

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "cluster/test_cluster.hpp"

namespace cluster_support {

/// A server on a real backplane, in real time.
template <class Backplane>
struct live_server {
  /// `where` is the first argument of the backplane's constructor.
  template <class Where>
  live_server(std::uint64_t number, Where&& where)
      : link{std::forward<Where>(where), {}},
        at{number, link, {}, std::chrono::steady_clock::now()} {}

  void turn() {
    at.hub.advance(std::chrono::steady_clock::now());
    link.poll();
  }

  Backplane link;
  server at;
};

/// Turns the servers until `is_done()`, and says whether that came within 20 seconds.
template <class Done, class... Servers>
bool eventually(Done is_done, Servers&... servers) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
    (servers.turn(), ...);
  }
  return true;
}

/// Notes each call that a backplane makes.
struct recorder final : rw::cluster::backplane_listener {
  void on_linked() override { calls.emplace_back("linked"); }
  void on_unlinked() override { calls.emplace_back("unlinked"); }
  void on_listening(std::string_view channel) override {
    calls.push_back("listening " + std::string{channel});
  }
  void on_message(std::string_view channel, std::string_view bytes) override {
    calls.push_back(std::string{channel}.append(" ").append(bytes));
    if (bytes == "throw") throw std::runtime_error{"thrown"};
  }

  lines calls;
};

}  // namespace cluster_support
