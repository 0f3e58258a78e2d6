#pragma once

#include <roomwire/presence/service.hpp>

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/fixture.hpp"
#include "support/cursor_room.hpp"

namespace server_fixture {

using support::cursor_peer;
using support::drawing;

/// Cursors and presence behind a check whose answers the test sets.
struct guarded_board : support::cursor_room {
  explicit guarded_board(cursor::options options = {}, const hub_options& limits = {})
      : cursor_room{std::move(options), limits} {
    hub.authorise([this](const access_request& request, const std::string& user) -> verdict {
      const std::string what = user + " " + std::string{name_of(request.wants)};
      asked.push_back(what + " " + std::string{request.service} + " " + std::string{request.topic});
      if (is_down) throw std::runtime_error{"no database"};
      if (!is_slow) return !forbidden.contains(what);
      waiting.emplace_back(request.ticket, !forbidden.contains(what));
      return verdict::later();
    });
  }

  void wait(long long ms = 100) { run_until(now_ms += ms); }

  /// Answers the checks that wait, by the permissions of when they were asked.
  void answer() {
    for (const auto& [which, allowed] : std::exchange(waiting, {})) hub.resolve(which, allowed);
  }

  void forbid_all(const std::string& user) {
    forbidden = {user + " subscribe", user + " watch", user + " write"};
  }

  presence::service people{hub,
                           [](const std::string& name) { return json::object{}.add("id", name); },
                           {.client_fields = {"mood"}}};
  /// As in `Ann write`.
  std::set<std::string> forbidden;
  bool is_down = false;
  bool is_slow = false;
  lines asked;
  std::vector<std::pair<ticket, bool>> waiting;
  long long now_ms = 0;
};

/// A client that offers to hear of refusals.
struct informed_peer : cursor_peer {
  informed_peer(guarded_board& where, std::string name)
      : cursor_peer{where, std::move(name), 0, ""} {
    hello({refusals_capability});
  }

  /// The control frames since the last call, as in `refused cursor write denied FORBIDDEN`.
  lines told() {
    lines all;
    for (const std::string& text : heard()) {
      const json::view frame = json::parse(text).value();
      std::string line = frame["type"].as_string().value_or("");
      if (line.empty()) continue;
      for (const char* name : {"service", "wants", "cause", "reason"}) {
        if (const auto value = frame[name].as_string()) line += " " + *value;
      }
      all.push_back(line);
    }
    return all;
  }
};

}  // namespace server_fixture
