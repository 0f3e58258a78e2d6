#include <deque>
#include <string>

#include "cluster/test_cluster.hpp"
#include "support/catch.hpp"

namespace cluster_presence_test {

using namespace cluster_support;

struct two_nodes : test_cluster {
  two_nodes() {
    ann.subscribe();
    watcher.send("presence-snapshot");
    pass(50ms);
    static_cast<void>(watcher.on("__presence:"));
  }

  std::string value_on(const server& node) const {
    return std::string{node.presence.list("b").at(0).value.str()};
  }

  virtual_server& a = add();
  virtual_server& b = add();
  tab ann{a, "ann"};
  tab watcher{b, "watcher"};
  const texts only_ann{{"ann", R"({"id":"ann"})"}};
  const lines ann_leaves{R"(diff {"joins":{},"leaves":{"ann":{"id":"ann"}}})"};
};

TEST_CASE_METHOD(two_nodes, "a user on two nodes is one user", "[cluster]") {
  CHECK(watcher.members() == only_ann);
  tab second{b, "ann"};
  second.subscribe();
  pass(50ms);
  ann.close();
  pass(50ms);
  CHECK(watcher.on("__presence:").empty());
  second.close();
  pass(50ms);
  CHECK(watcher.on("__presence:") == ann_leaves);
}

TEST_CASE_METHOD(two_nodes, "anonymous users of different nodes stay apart", "[cluster]") {
  tab one{a, ""};
  tab other{b, ""};
  one.subscribe();
  other.subscribe();
  pass(50ms);
  CHECK(watcher.members().size() == 3);
  CHECK(watcher.members().contains("__conn:" + a.node->id() + ":1"));
}

TEST_CASE_METHOD(two_nodes, "heartbeats list the members of other nodes", "[cluster]") {
  pass(30s);
  CHECK(watcher.on("__presence:") == lines{R"(heartbeat {"ann":{"id":"ann"}})"});
}

TEST_CASE("a join with other data on a second node is sent as a diff", "[cluster]") {
  test_cluster all;
  virtual_server& a = all.add();
  tab ann{a, "ann"};
  ann.subscribe();

  support::virtual_backplane link{all.broker};
  rw::hub<std::string> hub{rw::seed{99}};
  rw::presence::service members{hub, [](auto& it) { return server::face(it).add("device", 2); }};
  rw::cluster::node node{hub, link, {.presence = &members}};
  support::peer phone{hub, std::string{"ann"}};
  hub.set_wall_time(rw::wall_time{1s});
  phone.ask("subscribe", "b");
  run_until(all.broker, support::at(100), [&](auto visit) {
    visit(a.hub);
    visit(hub);
  });
  CHECK(ann.members() == texts{{"ann", R"({"id":"ann","device":2})"}});
}

TEST_CASE_METHOD(two_nodes, "a write beats one that its node has heard of, whatever the clocks",
                 "[cluster]") {
  a.hub.set_wall_time(rw::wall_time{24h * 365 * 50});
  tab second{b, "ann"};
  second.subscribe();
  ann.set(R"({"mood":1})");
  pass(50ms);
  second.set(R"({"mood":2})");
  pass(50ms);
  CHECK(value_on(a) == R"({"id":"ann","mood":2})");
  CHECK(value_on(b) == value_on(a));
}

TEST_CASE_METHOD(two_nodes, "a transient field crosses live and is not stored", "[cluster]") {
  ann.set(R"({"typing":true})");
  pass(50ms);
  CHECK(watcher.on("__presence:") ==
        lines{R"(diff {"joins":{},"leaves":{},"updates":{"ann":{"typing":true}}})"});
  CHECK(value_on(b) == R"({"id":"ann"})");
}

TEST_CASE_METHOD(two_nodes, "a flood of changes is one message", "[cluster]") {
  const std::uint64_t before = a.stats().messages_out;
  for (int i = 0; i < 1000; ++i) ann.set(R"({"n":)" + std::to_string(i) + '}');
  pass(50ms);
  CHECK(a.stats().messages_out - before == 1);
  CHECK(value_on(b) == R"({"id":"ann","n":999})");
}

TEST_CASE_METHOD(two_nodes, "a dead node's users leave, unless they are elsewhere", "[cluster]") {
  tab bob_on_a{a, "bob"};
  tab bob_on_b{b, "bob"};
  bob_on_a.subscribe();
  bob_on_b.subscribe();
  pass(1s);
  static_cast<void>(watcher.on("__presence:"));
  SECTION("within 15 seconds of a crash") {
    a.link.set_linked(false);
    pass(12'020ms);
  }
  SECTION("and at once on a clean shutdown") {
    a.node.reset();
    pass(20ms);
  }
  CHECK(watcher.on("__presence:") == ann_leaves);
}

TEST_CASE_METHOD(two_nodes, "a short outage disturbs nobody, and is made up", "[cluster]") {
  tab bob{a, "bob"};
  bob.subscribe();
  pass(1s);
  static_cast<void>(watcher.on("__presence:"));
  for (virtual_server& each : servers) each.link.set_linked(false);
  tab cat{a, "cat"};
  cat.subscribe();
  bob.close();
  pass(5s);
  CHECK(ann.members().contains("cat"));
  CHECK(watcher.on("__presence:").empty());

  for (virtual_server& each : servers) each.link.set_linked(true);
  pass(50ms);
  CHECK(watcher.on("__presence:") ==
        lines{R"(diff {"joins":{"cat":{"id":"cat"}},"leaves":{"bob":{"id":"bob"}}})"});
  CHECK(a.hub.metrics().find("cluster.links_lost") == 1);
}

TEST_CASE("repairs keep to repair_rate", "[cluster]") {
  test_cluster all;
  virtual_server& a = all.add({.repair_rate = 20});
  std::deque<tab> tabs;
  for (int i = 0; i < 30; ++i) tabs.emplace_back(a, "ann", std::to_string(i)).subscribe();
  all.pass(20s);
  virtual_server& b = all.add();
  for (int i = 0; i < 30; ++i)
    tabs.emplace_back(b, "", std::to_string(i)).send("presence-snapshot");
  // Each room counts as its one member and one more.
  all.pass(1s);
  CHECK(b.presence.stats().members == 12);
  all.pass(2s);
  CHECK(b.presence.stats().members == 30);
}

}  // namespace cluster_presence_test
