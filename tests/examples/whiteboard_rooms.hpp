// The rooms of a whiteboard, with no sockets. spec/manual/whiteboard.md explains it.
//
// Beside cursors, presence and reactions, a client may send these commands. Each is answered on the
// topic `session`, by an event of the command's name, or by `refused` with the cause.
//
//   {"type":"rename","name":N}
//   {"type":"refresh","token":T}
//   {"type":"find","board":B,"user":U}                 from anyone who may see the board
//   {"type":"set-role","board":B,"user":U,"role":R}    from its owner; R is viewer or editor
//   {"type":"remove","board":B,"user":U}               from its owner
#pragma once

#include <roomwire/cursor/service.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/reaction/service.hpp>
#include <roomwire/server/message_limiter.hpp>

#include <chrono>
#include <cstddef>
#include <memory>
#include <ostream>
#include <random>
#include <string>
#include <string_view>

#include "whiteboard_database.hpp"

namespace whiteboard {

namespace json = roomwire::json;
using roomwire::connection_id;

/// The longest frame from a client, which is room for a selection of about 2,000 shapes.
inline constexpr std::size_t max_frame_bytes = 32'768;

/// One connection's user.
struct account {
  std::string id;
  std::string name;
  roomwire::time_point expires_at;
  /// Closes the connection at that time. It goes when the connection does.
  std::unique_ptr<roomwire::timer> expiry{};
};

class rooms {
 public:
  /// `log` gets a line of JSON for each denial.
  rooms(database& records, std::ostream& log, std::size_t max_members)
      : presence{hub, shown, presence_options(max_members)}, records_{&records} {
    hub.authorise([this](const roomwire::access_request& asked, const account& user) {
      return allows(asked, user);
    });
    hub.on_refusal([&log](connection_id, account& user, const roomwire::refusal& denial) {
      log << describe(user, denial).str() << '\n';
    });
    hub.on_open([this](connection_id id, account& user) { close_at_expiry(id, user); });
    hub.on_message([this](connection_id id, account& user, const roomwire::client_message& in) {
      if (in.object) answer(id, user, *in.object);
    });
  }

  roomwire::hub<account> hub{roomwire::seed{std::random_device{}},
                             {.max_control_frame_bytes = max_frame_bytes}};
  roomwire::cursor::service cursors{hub, shown};
  roomwire::presence::service presence;
  roomwire::reaction::service reactions{hub, shown, {.events = {"emoji", "click"}}};

 private:
  using outcome = roomwire::result<json::object>;

  static json::object shown(const account& user) {
    return json::object{}.add("id", user.id).add("name", user.name);
  }

  static roomwire::presence::options presence_options(std::size_t max_members) {
    return {.max_update_bytes = max_frame_bytes,
            .max_members = max_members,
            .client_fields = {"status", "selection", "page"},
            .tab_fields = {"page"}};
  }

  static json::object describe(const account& user, const roomwire::refusal& denial) {
    return json::object{}
        .add("user", user.id)
        .add("board", denial.topic)
        .add("service", denial.service)
        .add("wants", name_of(denial.wants))
        .add("cause", name_of(denial.cause));
  }

  /// A viewer may have a status and react, but has no cursor. If this throws, it is asked again.
  bool allows(const roomwire::access_request& asked, const account& user) {
    const bool draws = asked.wants == roomwire::access::write && asked.service == "cursor";
    return records_->role_of(asked.topic, user.id) >= (draws ? role::editor : role::viewer);
  }

  void close_at_expiry(connection_id id, account& user) {
    user.expiry = std::make_unique<roomwire::timer>(hub.clock(), [this, id] {
      hub.close(id, roomwire::close_code::unauthenticated, "the token has expired");
    });
    user.expiry->arm(user.expires_at);
  }

  void answer(connection_id id, account& user, json::view command) {
    const std::string type = text_of(command["type"]);
    const outcome done = run(type, id, user, command);
    const json::object said = done ? *done : json::object{}.add("cause", done.error().message);
    hub.send(id, "session", done ? type : "refused", said).value();
  }

  outcome run(const std::string& type, connection_id id, account& user, json::view command) try {
    if (type == "rename") return rename(user.id, text_of(command["name"]));
    if (type == "refresh") return refresh(id, user, text_of(command["token"]));

    const std::string board = text_of(command["board"]);
    const std::string other = text_of(command["user"]);
    const role own = records_->role_of(board, user.id);
    if (type == "find" && own >= role::viewer) return find(board, other);
    if (own < role::owner) return refuse("that is not for you to do");
    if (type == "set-role") return set_role(board, other, command["role"]);
    if (type == "remove") return remove(board, other);
    return refuse("there is no such command");
  } catch (const database_error&) {
    return refuse("try again later");
  }

  outcome rename(const std::string& user_id, const std::string& name) {
    if (name.empty() || name.size() > 100) return refuse("a name has 1 to 100 bytes");
    records_->set_name(user_id, name);
    for (const connection_id tab : presence.connections(user_id)) {
      hub.user(tab)->name = name;
      hub.identity_changed(tab);
    }
    return json::object{};
  }

  outcome refresh(connection_id id, account& user, const std::string& token) {
    const auto renewed = records_->find_login(token);
    if (!renewed || renewed->user_id != user.id) return refuse("that token is not valid");
    user.expires_at = renewed->expires_at;
    close_at_expiry(id, user);
    return json::object{};
  }

  outcome find(const std::string& board, const std::string& user_id) const {
    return json::object{}
        .add("isHere", presence.contains(board, user_id))
        .add("members", presence.count(board));
  }

  outcome set_role(const std::string& board, const std::string& user_id, json::view named) {
    if (!named.is("viewer") && !named.is("editor")) return refuse("a role is viewer or editor");
    records_->set_role(board, user_id, named.is("editor") ? role::editor : role::viewer);
    for (const connection_id tab : presence.connections(user_id)) hub.recheck(tab, board);
    return json::object{};
  }

  outcome remove(const std::string& board, const std::string& user_id) {
    records_->set_role(board, user_id, role::none);  // First, or the user could come straight back.
    ROOMWIRE_CHECK(presence.remove(board, user_id));
    return json::object{};
  }

  static std::string text_of(json::view value) { return value.as_string().value_or(""); }

  static roomwire::error refuse(const char* cause) { return {roomwire::errc::rejected, cause}; }

  database* records_;
  roomwire::message_limiter commands_{hub, {.per_second = 2, .burst = 20}};
};

}  // namespace whiteboard
