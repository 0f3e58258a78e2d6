#include <roomwire/server/room_service.hpp>

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "fixture.hpp"

namespace room_service_test {

using namespace server_fixture;

struct radio_participant : participant {
  bool is_kept = false;
};

/// Checks each `listen` frame as `watch`, gives the channel `__radio:T`, and logs what happens.
class radio final : public room_service<int, radio_participant, int> {
 public:
  radio(hub_base& server, room_service_options chosen) : room_service{server, std::move(chosen)} {}

  using room_service::connection_count;
  using room_service::find_participant;
  using room_service::open_room;
  using room_service::rooms;
  using room_service::state_of;

  void remove_all() {
    in_turn([this] { for_each_participant([this](auto& who) { remove_participant(who); }); });
  }

  lines take() { return std::exchange(log_, {}); }

  /// Runs at the start of each answer.
  std::function<void(radio_participant&)> on_answer;

 private:
  [[nodiscard]] bool owns_frame(std::string_view type) const override { return type == "listen"; }

  bool on_frame(connection& client, std::string_view, const json::fields& frame) override {
    const auto added = add_participant(client, frame["topic"].as_string().value());
    if (!added) {
      log_.emplace_back(added.error().message);
      return true;
    }
    ++*state_of(client.id());
    ask(**added, access::watch, [this](radio_participant& who, bool allowed) {
      if (on_answer) on_answer(who);
      note(allowed ? "allowed " : "denied ", who);
      if (!allowed) return;
      if (const auto joined = join_channel(who); !joined) log_.emplace_back(joined.error().message);
    });
    return true;
  }

  void on_channel_left(radio_participant& who) override { note("left ", who); }

  void on_removed(radio_participant& who) override {
    CHECK(find_participant(who.client->id(), who.topic) == nullptr);
    CHECK(who.channel == nullptr);
    note("removed ", who);
  }

  [[nodiscard]] bool is_in_use(const radio_participant& who) const override { return who.is_kept; }

  void note(std::string what, const participant& who) { log_.push_back(what.append(who.topic)); }

  lines log_;
};

struct station {
  explicit station(room_service_options chosen = {}, const hub_options& limits = {})
      : server{seed{1}, limits}, service{server, with_prefix(std::move(chosen))} {}

  static room_service_options with_prefix(room_service_options chosen) {
    chosen.channel_prefix = "__radio:";
    return chosen;
  }

  [[nodiscard]] bool is_empty() const {
    return service.connection_count() == 0 && server.stats().subscriptions == 0;
  }

  named_hub server;
  radio service;
  peer ann{server};
  peer bob{server};
};

TEST_CASE("a participant that is allowed gets the channel, and one that is denied is removed") {
  station it;
  it.server.authorise([](const access_request& asked, const std::string& /*user*/) {
    return asked.wants == access::watch && asked.topic == "a";
  });
  it.ann.ask("listen", "a");
  it.bob.ask("listen", "b");
  CHECK(it.service.take() == lines{"allowed a", "denied b", "removed b"});
  CHECK(it.server.is_subscribed(it.ann.id, "__radio:a"));
  CHECK(it.service.find_participant(it.ann.id, "a")->may_watch == permission::granted);
  CHECK(it.service.find_participant(it.ann.id, "a")->may_write == permission::unasked);
  CHECK(it.service.connection_count() == 1);
}

TEST_CASE("a room service takes no participant in a channel or a bad name") {
  station it;
  it.ann.ask("listen", GENERATE("__radio:a", "", "a\"b"));
  CHECK(it.service.take().size() == 1);
  CHECK(it.service.state_of(it.ann.id) == nullptr);
  CHECK(it.is_empty());
}

TEST_CASE("a room service refuses the newcomer at each limit, until there is space again") {
  SECTION("connections") {
    station it{{.max_connections = 1}};
    it.ann.ask("listen", "a");
    it.bob.ask("listen", "a");
    it.ann.ask("listen", "b");
    CHECK(it.service.take() ==
          lines{"allowed a", "the service is at max_connections", "allowed b"});
    it.ann.ask("unsubscribe", "a");
    it.ann.ask("unsubscribe", "b");
    it.bob.ask("listen", "a");
    it.ann.ask("listen", "a");
    CHECK(it.server.is_subscribed(it.bob.id, "__radio:a"));
    CHECK(it.service.take().back() == "the service is at max_connections");
  }
  SECTION("a connection's topics, pending ones too") {
    station it{{.max_topics_per_connection = 1}};
    slow_check host{it.server};
    for (const char* topic : {"a", "b", "a"}) it.ann.ask("listen", topic);
    CHECK(it.service.take() == lines{"the connection is at max_topics_per_connection"});
    it.ann.ask("unsubscribe", "a");
    it.ann.ask("listen", "b");
    CHECK(it.service.find_participant(it.ann.id, "b") != nullptr);
  }
  SECTION("rooms") {
    station it{{.max_topics = 1}};
    CHECK(*it.service.open_room("a", 1).value() == 1);
    CHECK(*it.service.open_room("a", 2).value() == 1);
    CHECK(code_of(it.service.open_room("b")) == errc::limit_reached);
    it.service.rooms().erase("a");
    CHECK(it.service.open_room("b"));
  }
  SECTION("the hub's subscriptions") {
    station it{{}, {.max_subscriptions = 1}};
    it.ann.ask("subscribe", "a");
    it.ann.ask("listen", "a");
    CHECK(it.service.take() ==
          lines{"allowed a", "the connection is at max_subscriptions", "removed a"});
    CHECK(it.service.connection_count() == 0);
  }
}

TEST_CASE("requests share one pending check, and its late answer counts") {
  station it;
  slow_check host{it.server};
  it.ann.ask("listen", "a");
  it.ann.ask("listen", "a");
  REQUIRE(host.tickets.size() == 1);
  CHECK(it.service.find_participant(it.ann.id, "a")->may_watch == permission::pending);
  CHECK(it.service.take().empty());

  const bool allowed = GENERATE(true, false);
  it.server.resolve(host.tickets[0], allowed);
  CHECK(it.service.take() == (allowed ? lines{"allowed a"} : lines{"denied a", "removed a"}));
  CHECK(it.server.is_subscribed(it.ann.id, "__radio:a") == allowed);
}

TEST_CASE("an approval that comes after the participant has gone leaves nothing") {
  station it{{.outlast_channel = GENERATE(false, true)}};
  slow_check host{it.server};
  it.ann.ask("listen", "a");
  lines expected{"denied a", "removed a"};
  SECTION("close") { it.ann.close(); }
  SECTION("unsubscribe") { it.ann.ask("unsubscribe", "a"); }
  SECTION("revoke") { it.server.revoke(it.ann.id, "a"); }
  SECTION("unsubscribe from the channel") {
    it.ann.ask("unsubscribe", "__radio:a");
    expected = {"removed a"};
  }
  it.server.resolve(host.tickets.at(0), true);
  CHECK(it.service.take() == expected);
  CHECK(it.is_empty());
}

TEST_CASE("a revoke removes one participant, even one in use, and no other") {
  station it{{.outlast_channel = GENERATE(false, true)}};
  it.service.on_answer = [](radio_participant& who) { who.is_kept = true; };
  it.ann.ask("listen", "a");
  it.ann.ask("listen", "b");
  it.bob.ask("listen", "a");
  it.service.take();
  it.server.revoke(it.ann.id, "a");
  CHECK(it.service.take() == lines{"left a", "removed a"});
  CHECK(it.server.is_subscribed(it.ann.id, "__radio:b"));
  CHECK(it.server.is_subscribed(it.bob.id, "__radio:a"));
}

TEST_CASE("a participant outlasts its channel only if the service says so and it is in use") {
  const bool outlasts = GENERATE(false, true);
  const bool in_use = GENERATE(false, true);
  station it{{.outlast_channel = outlasts}};
  it.service.on_answer = [in_use](radio_participant& who) { who.is_kept = in_use; };
  it.ann.ask("listen", "a");
  it.ann.ask("unsubscribe", "__radio:a");
  const radio_participant* const who = it.service.find_participant(it.ann.id, "a");
  REQUIRE((who != nullptr) == (outlasts && in_use));
  if (who != nullptr) CHECK(who->may_watch == permission::unasked);
  it.ann.close();
  CHECK(it.service.take() == lines{"allowed a", "left a", "removed a"});
  CHECK(it.is_empty());
}

TEST_CASE("a closed connection's participants have gone when the host hears of it") {
  station it{{.outlast_channel = GENERATE(false, true)}};
  it.service.on_answer = [](radio_participant& who) { who.is_kept = true; };
  it.ann.ask("listen", "a");
  bool was_empty = false;
  it.server.on_close([&](auto&&...) { was_empty = it.is_empty(); });
  it.ann.close();
  it.server.on_close({});
  CHECK(was_empty);
}

TEST_CASE("a connection's state lasts from its first topic until it closes") {
  station it;
  CHECK(it.service.state_of(it.ann.id) == nullptr);
  it.ann.ask("listen", "a");
  it.ann.ask("unsubscribe", "a");
  it.ann.ask("listen", "b");
  CHECK(*it.service.state_of(it.ann.id) == 2);
  it.ann.close();
  CHECK(it.service.state_of(it.ann.id) == nullptr);
}

TEST_CASE("a walk of the participants may remove each") {
  station it;
  for (const char* topic : {"b", "a"}) it.ann.ask("listen", topic);
  it.bob.ask("listen", "c");
  it.service.take();
  it.service.remove_all();
  CHECK(it.service.take() ==
        lines{"left a", "removed a", "left b", "removed b", "left c", "removed c"});
  CHECK(it.is_empty());
}

TEST_CASE("calls made from inside an answer wait until it has ended") {
  station it;
  SECTION("close") {
    it.service.on_answer = [&](auto&) { it.server.close(it.ann.id); };
  }
  SECTION("revoke") {
    it.service.on_answer = [&](auto&) { it.server.revoke(it.ann.id, "a"); };
  }
  SECTION("a message") {
    it.service.on_answer = [&](auto&) { it.ann.ask("unsubscribe", "a"); };
  }
  SECTION("the service's own") {
    it.service.on_answer = [&](auto&) { it.service.remove_all(); };
  }
  it.ann.ask("listen", "a");
  CHECK(it.service.take() == lines{"allowed a", "left a", "removed a"});
  CHECK(it.is_empty());
}

TEST_CASE("a check that closes the connection has denied it") {
  station it;
  it.server.authorise([&](const access_request& asked, const std::string& /*user*/) {
    it.server.close(asked.client);
    return true;
  });
  it.ann.ask("listen", "a");
  CHECK(it.service.take() == lines{"denied a", "removed a"});
  CHECK(it.is_empty());
}

TEST_CASE("an answer that throws leaves no unused participant") {
  station it;
  it.service.on_answer = [](auto&) { throw std::runtime_error{"from the answer"}; };
  CHECK_THROWS_WITH(it.ann.ask("listen", "a"), "from the answer");
  CHECK(it.service.take() == lines{"removed a"});
  CHECK(it.is_empty());
}

TEST_CASE("a room service may go while a check is pending") {
  named_hub server{seed{1}};
  slow_check host{server};
  peer ann{server};
  {
    radio service{server, station::with_prefix({})};
    ann.ask("listen", "a");
  }
  server.resolve(host.tickets.at(0), true);
  CHECK(server.stats().pending_checks == 0);
  CHECK(server.stats().subscriptions == 0);
}

}  // namespace room_service_test
