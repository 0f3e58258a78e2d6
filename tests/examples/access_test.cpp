#include <roomwire/client/client.hpp>
#include <roomwire/cursor/service.hpp>
#include <roomwire/cursor/store.hpp>
#include <roomwire/presence/service.hpp>
#include <roomwire/presence/store.hpp>
#include <roomwire/testing/memory_transport.hpp>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace access_example {

using namespace std::chrono_literals;
using lines = std::vector<std::string>;

struct account {
  std::string id;
  bool is_editor = false;
  /// Closes the connection when its token expires.
  std::unique_ptr<roomwire::timer> expiry{};
};

/// What a valid token says.
struct claims {
  std::string id;
  bool is_editor = false;
  roomwire::duration time_left{};
};

roomwire::json::object shown(const account& user) {
  return roomwire::json::object{}.add("id", user.id);
}

/// Carries messages between a hub and one client, in virtual time.
class wire {
 public:
  wire(roomwire::hub<account>& hub, roomwire::client& client, bool is_editor)
      : hub_{&hub}, client_{&client} {
    client.connect([this, is_editor](const roomwire::client_link& attempt) {
      up_ = {};
      down_ = std::make_shared<roomwire::testing::memory_transport>();
      sockets_.push_back(down_);
      id = hub_->opened(*down_, {"ann", is_editor});
      (link = attempt).opened(up_);
    });
  }

  void run(roomwire::duration span) {
    for (const auto end = now_ + span; now_ < end; now_ += 50ms) {
      hub_->advance(now_);
      client_->advance(now_);
      for (const auto& each : up_.take()) hub_->received(id, each.kind, each.bytes);
      for (const auto& each : down_->take()) link.received(each.kind, each.bytes);
      if (down_->closed()) link.closed(down_->closed()->code);
    }
  }

  roomwire::connection_id id;
  roomwire::client_link link;

 private:
  roomwire::hub<account>* hub_;
  roomwire::client* client_;
  roomwire::testing::memory_transport up_;
  std::shared_ptr<roomwire::testing::memory_transport> down_;
  /// The hub may still hold earlier ones.
  std::vector<std::shared_ptr<roomwire::testing::memory_transport>> sockets_;
  roomwire::time_point now_;
};

TEST_CASE("the manual's editor becomes a viewer, and both ends hear why") {
  roomwire::hub<account> hub{roomwire::seed{1}};
  const roomwire::cursor::service service{hub, shown};
  bool is_database_up = false;
  lines log;

  hub.authorise([&](const roomwire::access_request& asked, const account& user) {
    if (!is_database_up) return roomwire::verdict::failed();
    const bool draws = asked.service == "cursor" && asked.wants == roomwire::access::write;
    return roomwire::verdict{user.is_editor || !draws};
  });

  hub.on_refusal([&](roomwire::connection_id, account& user, const roomwire::refusal& refused) {
    log.push_back(user.id + ": " + std::string{refused.reason});
  });

  const auto set_role = [&](roomwire::connection_id id, bool is_editor) {
    hub.user(id)->is_editor = is_editor;
    hub.recheck(id);
  };

  roomwire::client client{roomwire::seed{2}};
  roomwire::cursor::store cursors{client, "board"};
  std::string notice;

  client.on_refusal([&](const roomwire::refusal& refused) {
    if (refused.cause == roomwire::refusal_cause::full) notice = "This board is full.";
    if (refused.cause != roomwire::refusal_cause::denied) return;
    notice = refused.wants == roomwire::access::write ? "You can only watch." : "No access.";
  });
  client.on_refusal_ended([&](const roomwire::request_name&) { notice.clear(); });

  wire both{hub, client, true};
  cursors.move({1, 2}).value();
  both.run(100ms);
  CHECK(std::exchange(log, {}) == lines{"ann: INTERNAL_ERROR"});
  is_database_up = true;
  both.run(1s);
  CHECK(cursors.list().size() == 1);

  set_role(both.id, false);
  both.run(1s);
  CHECK(cursors.list().empty());
  CHECK(notice == "You can only watch.");
  CHECK(log == lines{"ann: FORBIDDEN"});

  set_role(both.id, true);
  cursors.move({3, 4}).value();
  both.run(1s);
  CHECK(cursors.list().size() == 1);
  CHECK(notice.empty());
  CHECK(client.stats().opens == 1);
}

TEST_CASE("a client whose network changes has one cursor as soon as it is back") {
  roomwire::hub<account> hub{roomwire::seed{1}};
  const roomwire::cursor::service service{hub, shown};
  roomwire::client client{roomwire::seed{2}};
  roomwire::cursor::store cursors{client, "board"};
  wire both{hub, client, true};
  cursors.move({1, 2}).value();
  both.run(1s);
  both.link.closed();
  both.run(5s);
  CHECK(client.stats().opens == 2);
  CHECK(hub.stats().connections == 1);
  REQUIRE(cursors.list().size() == 1);
  CHECK(cursors.find(cursors.own_key()) != nullptr);
}

TEST_CASE("the manual's long selection gets through") {
  constexpr std::size_t limit = 65536;
  roomwire::hub<account> hub{roomwire::seed{1}, {.max_control_frame_bytes = limit}};
  const roomwire::presence::service presence{
      hub,
      shown,
      {.max_update_bytes = limit, .max_fields_bytes = 2 * limit, .client_fields = {"selection"}}};
  roomwire::client client{roomwire::seed{2}, {.max_control_frame_bytes = limit}};

  roomwire::presence::store people{client, "board"};
  const auto present = client.subscribe("board").value();
  wire both{hub, client, true};
  both.run(1s);
  const auto selection = [](std::size_t size) {
    return roomwire::json::object{}.add("selection", std::string(size, 'x'));
  };
  people.update(selection(60'000)).value();
  CHECK(people.update(selection(limit)).error().code == roomwire::errc::too_large);
  both.run(1s);
  CHECK(people.find("ann")->value.view()["selection"].as_string().value().size() == 60'000);
}

TEST_CASE("the manual's connection lasts as long as its latest token") {
  roomwire::hub<account> hub{roomwire::seed{1}};
  const roomwire::cursor::service service{hub, shown};
  hub.authorise([](const roomwire::access_request& asked, const account& user) {
    return user.is_editor || asked.wants != roomwire::access::write;
  });
  const std::map<std::string, claims> issued{{"viewer", {"ann", false, 60s}},
                                             {"bob's", {"bob", true, 1h}}};
  const auto read_token = [&](const std::string& token) {
    return issued.contains(token) ? std::optional{issued.at(token)} : std::nullopt;
  };
  const auto time_left = [](const account& /*user*/) { return 60s; };

  hub.on_open([&](roomwire::connection_id id, account& user) {
    user.expiry = std::make_unique<roomwire::timer>(hub.clock(), [&hub, id] {
      hub.close(id, roomwire::close_code::unauthenticated, "the token has expired");
    });
    user.expiry->arm_after(time_left(user));
  });
  hub.on_message([&](roomwire::connection_id id, account& user,
                     const roomwire::client_message& in) {
    if (!in.object || !(*in.object)["type"].is("token")) return;
    const std::optional<claims> fresh = read_token((*in.object)["token"].as_string().value_or(""));
    if (!fresh || fresh->id != user.id) return;
    user.expiry->arm_after(fresh->time_left);
    user.is_editor = fresh->is_editor;
    hub.recheck(id);
  });

  roomwire::client client{roomwire::seed{2}};
  roomwire::cursor::store cursors{client, "board"};
  bool needs_token = false;

  const auto refresh = [&](std::string_view token) {
    client.send_queued(roomwire::control_frame("token").add("token", token)).value();
  };
  client.on_status([&](const roomwire::status_change& change) {
    needs_token = change.code == roomwire::close_code::unauthenticated;
  });

  wire both{hub, client, true};
  cursors.move({1, 2}).value();
  both.run(50s);
  CHECK(cursors.list().size() == 1);
  refresh("viewer");
  both.run(50s);
  CHECK(cursors.list().empty());
  CHECK(client.status() == roomwire::client_status::open);
  for (const char* token : {"forged", "bob's"}) refresh(token);
  both.run(11s);
  CHECK(client.status() == roomwire::client_status::failed);
  CHECK(needs_token);
  CHECK(client.stats().opens == 1);
}

}  // namespace access_example
