// The whiteboard's server and its clients on loopback sockets, all driven by the test's thread.
#pragma once

#include <roomwire/adapters/beast_client.hpp>
#include <roomwire/cursor/store.hpp>
#include <roomwire/presence/store.hpp>
#include <roomwire/reaction/feed.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <chrono>
#include <functional>
#include <list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "beast_whiteboard.hpp"

namespace whiteboard_test {

using namespace std::chrono_literals;
using namespace whiteboard;
using asio::ip::tcp;
using lines = std::vector<std::string>;

inline json::view parsed(std::string_view text) { return json::parse(text).value(); }

inline std::string url_of(const tcp::endpoint& at, const std::string& token) {
  return "ws://127.0.0.1:" + std::to_string(at.port()) + "/ws?token=" + token;
}

/// One page of the app, on the board `plans`.
struct tab {
  tab(asio::io_context& io, const std::string& url) : sockets{io.get_executor(), client} {
    client.on_status([this](const roomwire::status_change& change) {
      close_code = change.code;
      http_status = change.http_status;
    });
    client.on_event([this](const roomwire::envelope& got) {
      if (got.topic == "session") answers.push_back(std::string{got.event}.append(got.data.str()));
    });
    client.on_error([this](const roomwire::client_error& problem) {
      errors.emplace_back(problem.server_code.empty() ? problem.cause.message
                                                      : problem.server_code);
    });
    const auto count_removals = [this](auto changes) {
      for (const auto& each : changes)
        removals += each.kind == roomwire::store_change_kind::removed;
    };
    cursors.on_change(count_removals);
    people.on_change(count_removals);
    sockets.connect(url).value();
  }

  /// That user's first cursor, or null.
  [[nodiscard]] const roomwire::cursor::store_entry* cursor_of(std::string_view user) const {
    for (const auto& each : cursors.list()) {
      if (each.user.view()["id"].is(user)) return &each;
    }
    return nullptr;
  }

  [[nodiscard]] bool sees(std::string_view user, roomwire::cursor::point at) const {
    const auto* const found = cursor_of(user);
    return found != nullptr && found->exact == at;
  }

  /// That user's entry in the roster, or `null`.
  [[nodiscard]] json::view member(std::string_view user) const {
    const auto* const found = people.find(user);
    return found == nullptr ? json::view{} : found->value.view();
  }

  /// The cause of that request's refusal; empty if it has none.
  [[nodiscard]] std::string_view refusal(std::string_view service, roomwire::access wants) const {
    const auto found = client.refusal_of({"plans", service, wants});
    return found ? name_of(found->cause) : "";
  }

  roomwire::client client{
      roomwire::seed{std::random_device{}},
      {.reconnect = {.interval = 20ms}, .max_control_frame_bytes = max_frame_bytes}};
  roomwire::beast_client sockets;
  roomwire::cursor::store cursors{client, "plans"};
  roomwire::presence::store people{client, "plans"};
  roomwire::reaction::feed reactions{
      client, "plans", [this](const roomwire::reaction::event& got) {
        heard.push_back(
            std::string{got.name}.append(got.data.str()).append(got.from["name"].str()));
      }};

  lines heard;
  lines answers;
  lines errors;
  /// Cursors and members that have gone, if only for a moment.
  int removals = 0;
  unsigned close_code = 0;
  unsigned http_status = 0;
};

/// Carries connections to the server and never passes on their end, so that the server is left
/// with the old socket, as when a client's network has changed.
class relay {
 public:
  relay(asio::io_context& io, const tcp::endpoint& server)
      : acceptor_{io, {asio::ip::address_v4::loopback(), 0}} {
    asio::co_spawn(io, listen(server), asio::detached);
  }

  [[nodiscard]] tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }

 private:
  asio::awaitable<void> listen(tcp::endpoint server) {
    for (;;) {
      tcp::socket accepted = co_await acceptor_.async_accept(asio::use_awaitable);
      tcp::socket& down = sockets_.emplace_back(std::move(accepted));
      tcp::socket& up = sockets_.emplace_back(acceptor_.get_executor());
      co_await up.async_connect(server, asio::use_awaitable);
      asio::co_spawn(acceptor_.get_executor(), carry(down, up), asio::detached);
      asio::co_spawn(acceptor_.get_executor(), carry(up, down), asio::detached);
    }
  }

  static asio::awaitable<void> carry(tcp::socket& from, tcp::socket& to) {
    for (std::array<char, 4096> bytes{};;) {
      const auto size = co_await from.async_read_some(asio::buffer(bytes), asio::use_awaitable);
      co_await asio::async_write(to, asio::buffer(bytes, size), asio::use_awaitable);
    }
  }

  tcp::acceptor acceptor_;
  std::list<tcp::socket> sockets_;
};

/// Ann owns the board, Bob edits it, Cat and Dan view it, and Eve has no role. It takes three.
struct stage {
  stage() {
    for (const char* const user : {"ann", "bob", "cat", "dan", "eve"}) issue(user, user, 1h);
    records.set_role("plans", "ann", role::owner);
    records.set_role("plans", "bob", role::editor);
    records.set_role("plans", "cat", role::viewer);
    records.set_role("plans", "dan", role::viewer);
  }

  void issue(const std::string& token, const std::string& user, roomwire::duration lifetime) {
    records.add_token(token, {user, std::chrono::steady_clock::now() + lifetime});
  }

  /// Runs the server and the clients until `done()`, and says whether that came.
  bool until(const std::function<bool()>& done) {
    const auto limit = std::chrono::steady_clock::now() + 20s;
    while (!done() && std::chrono::steady_clock::now() < limit) io.run_one_for(5ms);
    return done();
  }

  tab& open(const std::string& token) { return tabs.emplace_back(io, url_of(address, token)); }

  /// Opens a tab, and waits until it has the board and the server's answer to its subscribe.
  tab& enter(const std::string& token) { return wait_for(open(token)); }

  tab& wait_for(tab& page) {
    const auto is_in = [&] {
      return page.cursors.is_live() && page.people.is_live() && page.reactions.is_live();
    };
    if (!until(is_in)) throw std::runtime_error{"a tab did not get onto the board"};
    return page;
  }

  /// Sends a command, and gives its answer as the event's name and data.
  std::string command(tab& from, std::string_view text) {
    from.answers.clear();
    from.client.send(parsed(text)).value();
    return until([&] { return !from.answers.empty(); }) ? from.answers.front() : "no answer";
  }

  [[nodiscard]] bool has_logged(std::string_view line) const {
    return log.str().find(line) != std::string::npos;
  }

  asio::io_context io;
  database records;
  std::ostringstream log;
  rooms boards{records, log, 3};
  server site{io.get_executor(), records, boards};
  tcp::endpoint address = site.listen(0);
  std::list<tab> tabs;
};

}  // namespace whiteboard_test
