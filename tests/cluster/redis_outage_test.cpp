// Redis as it is run: replicas, failovers, passwords that change, and limits.
#include <roomwire/adapters/redis.hpp>

#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "cluster/redis_listener.hpp"
#include "cluster/redis_server.hpp"
#include "support/catch.hpp"

namespace redis_outage_test {

using namespace cluster_support;
using Catch::Matchers::EndsWith;

/// An operator's connection.
struct console : loopback_socket {
  explicit console(const redis_server& redis) { REQUIRE(connects_to(redis.port)); }

  void run(const std::string& command) const { REQUIRE(ask(command) == "+OK"); }
  void cut_subscriber() const { REQUIRE(ask("CLIENT KILL TYPE pubsub") == ":1"); }
};

rw::redis_options eager(rw::redis_options chosen) {
  chosen.max_backoff = 20ms;
  return chosen;
}

TEST_CASE("a replica is refused at the start, even to a user who may only publish", "[redis]") {
  const redis_server primary;
  const redis_server replica{{"--replicaof", "127.0.0.1", std::to_string(primary.port), "--user",
                              "ann", "on", ">pw", "&roomwire:*", "+publish", "+subscribe",
                              "+unsubscribe", "+ping"}};
  CHECK_THAT(refusal(replica.options()), EndsWith("use the primary"));
  CHECK_THAT(refusal(replica.options("ann:pw@")), EndsWith("use the primary"));
  console{replica}.run("REPLICAOF NO ONE");
  CHECK(refusal(replica.options("ann:pw@")) == "none");
}

TEST_CASE("a primary that becomes a replica under a busy link is named once", "[redis]") {
  const redis_server other;
  const redis_server redis;
  listener own{eager(redis.options()), "c"};
  const console admin{redis};
  admin.run("REPLICAOF 127.0.0.1 " + std::to_string(other.port));
  CHECK(eventually([&] { return !own.link.publish("busy", "1"); }, own));
  CHECK(own.next(1) == lines{"unlinked"});
  std::this_thread::sleep_for(100ms);
  admin.run("REPLICAOF NO ONE");
  CHECK(own.is_told("is back"));
  CHECK(own.times_told("it is a replica") == 1);
}

TEST_CASE("a changed password is named once, without the secret", "[redis]") {
  const redis_server redis{{"--requirepass", "s3cret"}};
  listener own{eager(redis.options(":s3cret@")), "c"};
  const console admin{redis};
  admin.run("AUTH s3cret");
  for (int outage = 0; outage < 2; ++outage) {
    admin.run("CONFIG SET requirepass other");
    admin.cut_subscriber();
    CHECK(own.is_told("WRONGPASS"));
    std::this_thread::sleep_for(100ms);
    admin.run("CONFIG SET requirepass s3cret");
    CHECK(own.is_told("is back"));
    CAPTURE(own.told);
    REQUIRE(own.told.size() == 3);
    CHECK_THAT(own.told[0], EndsWith("the server closed the connection"));
    CHECK(own.times_told("s3cret") == 0);
    own.told.clear();
    own.link.subscribe("c");
    REQUIRE(own.next(3) == lines{"unlinked", "linked", "listening c"});
  }
}

TEST_CASE("a loss wakes a host that has no node, and reaches its log", "[redis]") {
  redis_server redis;
  std::atomic<bool> is_due = false;
  rw::redis_backplane link{eager(redis.options()), [&is_due] { is_due = true; }};
  std::ostringstream log;
  // spec/manual/cluster.md quotes this line.
  link.on_status([&](const roomwire::redis_status& change) { log << change.message << '\n'; });
  redis.crash();
  CHECK(eventually([&] {
    if (is_due.exchange(false)) link.poll();
    return log.str().ends_with(": Connection refused\n");
  }));
}

TEST_CASE("a server that quotes an unknown command does not show the password", "[redis]") {
  const redis_server redis{{"--rename-command", "AUTH", "", "--rename-command", "HELLO", ""}};
  CHECK_THAT(refusal(redis.options(":s3cret@")), EndsWith("ERR unknown command 'AUTH'"));
  CHECK(refusal(redis.options()) == "none");
}

TEST_CASE("a channel that the ACL denies is named once, however often the link is made",
          "[redis]") {
  const redis_server redis{{"--user", "ann", "on", ">pw", "+@all", "&roomwire:", "&roomwire:c"}};
  rw::redis_options chosen = eager(redis.options("ann:pw@"));
  chosen.timeout = 60s;
  listener own{chosen, "c"};
  for (int attempt = 0; attempt < 4; ++attempt) {
    own.link.subscribe("denied");
    REQUIRE(own.next(2) == lines{"unlinked", "linked"});
  }
  CHECK(own.told.size() == 1);
  CHECK(own.times_told("NOPERM") == 1);
}

TEST_CASE("a Redis with no room for clients says so", "[redis]") {
  const redis_server redis;
  const console admin{redis};
  admin.run("CONFIG SET maxclients 1");
  CHECK_THAT(refusal(redis.options()), EndsWith("max number of clients reached"));
}

TEST_CASE("both connections have TCP_NODELAY", "[redis]") {
  const redis_server redis;
  const listener own{redis.options(), "c"};
  std::vector<bool> settings;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (::getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) != 0) continue;
    if (peer.sin_family != AF_INET || ntohs(peer.sin_port) != redis.port) continue;
    int value = 0;
    size = sizeof value;
    ::getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &value, &size);
    settings.push_back(value != 0);
  }
  CHECK(settings == std::vector<bool>{true, true});
}

/// Lowers the process's limit on descriptors while it lives, and takes all that are left.
class descriptor_shortage {
 public:
  explicit descriptor_shortage(rlim_t limit) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lower{limit, before_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &lower);
    for (int next = 0; (next = ::dup(STDERR_FILENO)) >= 0;) taken_.push_back(next);
  }
  descriptor_shortage(const descriptor_shortage&) = delete;
  descriptor_shortage& operator=(const descriptor_shortage&) = delete;
  ~descriptor_shortage() {
    for (const int each : taken_) ::close(each);
    ::setrlimit(RLIMIT_NOFILE, &before_);
  }

 private:
  rlimit before_{};
  std::vector<int> taken_;
};

TEST_CASE("running out of descriptors is named, and ends in a reconnect", "[redis]") {
  redis_server redis;
  listener own{eager(redis.options()), "c"};
  // The outage comes first, since UBSan needs a descriptor to check a type that it has not met.
  redis.crash();
  REQUIRE(own.is_told("Connection refused"));
  {
    const descriptor_shortage none{3};
    CHECK(own.is_told("Too many open files"));
  }
  redis.start();
  CHECK(own.next(2) == lines{"unlinked", "linked"});
}

TEST_CASE("descriptors are kept for the next attempt while others take all the rest", "[redis]") {
  const redis_server redis;
  const console admin{redis};
  // They are free for a moment at each attempt, so one round can lose by chance.
  bool is_back = false;
  for (int round = 0; round < 3 && !is_back; ++round) {
    rw::redis_options chosen = redis.options();
    chosen.max_backoff = 16s;
    listener own{chosen, "c"};
    admin.cut_subscriber();
    REQUIRE(own.is_told("closed"));
    const descriptor_shortage full{128};
    is_back = own.next(2) == lines{"unlinked", "linked"};
  }
  CHECK(is_back);
}

}  // namespace redis_outage_test
