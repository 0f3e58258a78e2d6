#pragma once

#include <roomwire/cluster/node.hpp>
#include <roomwire/server/codec_publisher.hpp>
#include <roomwire/server/pressure.hpp>
#include <roomwire/server/recovery.hpp>
#include <roomwire/server/requester.hpp>
#include <roomwire/server/shutdown.hpp>
#include <roomwire/testing/memory_transport.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulation/dice.hpp"
#include "support/virtual_backplane.hpp"

// A host that can be made to throw from every piece of its code that the library calls.
namespace simulation::faulty {

using namespace roomwire;

inline constexpr std::array<std::string_view, 31> points{"send",
                                                         "buffered_amount",
                                                         "close",
                                                         "user copy",
                                                         "user move",
                                                         "check",
                                                         "select",
                                                         "position",
                                                         "hook",
                                                         "on_close",
                                                         "walk",
                                                         "timer",
                                                         "timekeeper",
                                                         "cursor observer",
                                                         "member observer",
                                                         "reaction observer",
                                                         "notice",
                                                         "question",
                                                         "records",
                                                         "identify",
                                                         "read_memory",
                                                         "pressure hook",
                                                         "attach",
                                                         "encode",
                                                         "detach",
                                                         "reply",
                                                         "count",
                                                         "publish",
                                                         "subscribe",
                                                         "unsubscribe",
                                                         "everywhere"};

/// Not a `std::exception`, which a host's need not be.
struct host_error {};

struct injector {
  void at(std::string_view point) {
    if (point != target && target != "everywhere") return;
    // The first call throws for certain, so that no point goes untried for being seldom reached.
    if (thrown > 0 && !rolls.one_in(target == point ? 3 : 30)) return;
    ++thrown;
    if (is_out_of_memory) throw std::bad_alloc{};
    throw host_error{};
  }

  /// Says whether `work` ended with no exception of ours.
  template <class Work>
  bool survives(Work work) {
    try {
      work();
      return true;
    } catch (const host_error&) {
      ++caught;
    } catch (const std::bad_alloc&) {
      ++caught;
    }
    return false;
  }

  dice rolls;
  bool is_out_of_memory = false;
  std::string_view target{};
  std::size_t thrown = 0;
  std::size_t caught = 0;
  int live_accounts = 0;
};

struct account {
  account(injector& source, std::string id) : faults{&source}, name{std::move(id)} {
    ++faults->live_accounts;
  }
  account(const account& other) : account{*other.faults, other.name} { faults->at("user copy"); }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor, bugprone-exception-escape)
  account(account&& other) : account{*other.faults, other.name} { faults->at("user move"); }
  account& operator=(const account&) = delete;
  ~account() { --faults->live_accounts; }

  injector* faults;
  std::string name;
  bool is_barred = false;
};

struct faulty_transport : testing::memory_transport {
  send_status send(const message& out) {
    if (faults != nullptr) faults->at("send");
    return memory_transport::send(out);
  }
  [[nodiscard]] std::size_t buffered_amount() const {
    if (faults != nullptr) faults->at("buffered_amount");
    return memory_transport::buffered_amount();
  }
  void close(std::uint16_t code, std::string_view reason) {
    memory_transport::close(code, reason);
    if (faults != nullptr) faults->at("close");
  }

  /// Null for one that never throws.
  injector* faults = nullptr;
};

struct faulty_backplane final : cluster::backplane {
  faulty_backplane(injector& source, support::virtual_broker& broker)
      : faults{&source}, inner{broker} {}

  void attach(cluster::backplane_listener* listener) override { inner.attach(listener); }
  bool publish(std::string_view channel, std::string_view bytes) override {
    faults->at("publish");
    return inner.publish(channel, bytes);
  }
  void subscribe(std::string_view channel) override {
    faults->at("subscribe");
    inner.subscribe(channel);
  }
  void unsubscribe(std::string_view channel) override {
    faults->at("unsubscribe");
    inner.unsubscribe(channel);
  }

  injector* faults;
  support::virtual_backplane inner;
};

class faulty_plugin final : public plugin {
 public:
  faulty_plugin(hub_base& server, injector& source) : plugin{server}, faults_{&source} {}

 private:
  using name = std::string_view;

  void notice() const { faults_->at("notice"); }
  [[nodiscard]] bool answer(bool given) const {
    faults_->at("question");
    return given;
  }

  void on_opened(connection&) override { notice(); }
  void on_hello(connection&) override { notice(); }
  void on_identity_changed(connection&) override { notice(); }
  void on_subscribe_frame(connection&) override { notice(); }
  void on_subscribed(subscription&, json::view) override { notice(); }
  void on_denied(connection&, name) override { notice(); }
  void on_subscription_ended(subscription&) override { notice(); }
  void on_left(connection&, name) override { notice(); }
  void on_recheck(connection&, std::optional<name>) override { notice(); }
  void on_published(topic&, const envelope&, const publish_options&) override { notice(); }
  void on_missed(subscription&, const envelope&) override { notice(); }
  void on_broadcast(const topic&, std::size_t) override { notice(); }
  void on_drained(connection&) override { notice(); }
  void on_closed(connection&) override { notice(); }
  bool admits(connection&, name) override { return answer(true); }
  bool on_unparsed(connection&, name) override { return answer(false); }
  bool on_frame(connection&, name, const json::fields&) override { return answer(false); }
  [[nodiscard]] bool owns_frame(name type) const override { return answer(type == "chat"); }
  [[nodiscard]] bool rechecks_channel(name) const override { return answer(false); }

  injector* faults_;
};

struct faulty_observer final : cursor::observer, presence::observer, reaction::observer {
  using name = std::string_view;

  explicit faulty_observer(injector& source) : faults{&source} {}

  void on_occupied(name) override { faults->at("reaction observer"); }
  void on_vacated(name) override { faults->at("reaction observer"); }
  void on_reaction(name, const reaction::event&) override { faults->at("reaction observer"); }
  void on_join(name, name, json::view) override { faults->at("cursor observer"); }
  void on_moves(name, std::span<const cursor::keyed_value>) override {
    faults->at("cursor observer");
  }
  void on_remove(name, name) override { faults->at("cursor observer"); }
  void on_share(name, name, const presence::share&) override { faults->at("member observer"); }
  void on_withdrawn(name, name) override { faults->at("member observer"); }

  injector* faults;
};

/// Its payload is the event's name.
struct faulty_codec {
  static constexpr std::string_view capability = "news:1";
  static constexpr std::uint8_t schema = 1;
  struct state {};

  [[nodiscard]] std::optional<state> attach(const connection&) const {
    faults->at("attach");
    return state{};
  }
  bool encode(std::string& out, std::string_view event, json::view, state&) const {
    out += event;
    faults->at("encode");
    return true;
  }
  void detach(const connection&, state&) const { faults->at("detach"); }

  injector* faults;
};

/// One node of a cluster, with every service.
struct host {
  host(injector& source, support::virtual_broker& broker, std::uint64_t number)
      : faults{&source}, hub{seed{number}, {.max_backpressure = 600}}, link{source, broker} {
    // Ahead of the node's own observers, which must hear all the same.
    cursors.add_observer(observer);
    people.add_observer(observer);
    reactions.add_observer(observer);
    node.emplace(hub, link, cluster::services{&cursors, &people, &reactions});
    hub.clock().set_timekeeper({.now =
                                    [this, &broker] {
                                      faults->at("timekeeper");
                                      return broker.now;
                                    },
                                .wake_at = [this](time_point) { faults->at("timekeeper"); }});
    hub.authorise([this](const access_request& asked, const account& user) -> verdict {
      faults->at("check");
      if (!faults->rolls.one_in(4)) return !user.is_barred;
      waiting.emplace_back(asked.ticket, !user.is_barred);
      return verdict::later();
    });
    set_hooks();
    tick.arm_after({});
  }

  void set_hooks() {
    const auto hook = [this](auto&&...) { faults->at("hook"); };
    hub.on_open([this](auto&&...) {
      ++open_by_hooks;
      faults->at("hook");
    });
    hub.on_close([this](auto&&...) {
      --open_by_hooks;
      faults->at("on_close");
    });
    hub.on_message(hook);
    hub.on_subscribe(hook);
    hub.on_unsubscribe(hook);
    hub.on_drain(hook);
    hub.on_refusal(hook);
    hub.on_limit(hook);
    people.on_change(hook);
    people.on_refusal(hook);
    pressure.on_change([this](auto&&...) { faults->at("pressure hook"); });
    pressure.on_publish_rate([this](auto&&...) { faults->at("pressure hook"); });
  }

  /// A callback that must be called once.
  auto answer_to(std::string_view point) {
    ++unanswered;
    return [this, point](auto&&...) {
      --unanswered;
      faults->at(point);
    };
  }

  void answer_checks() {
    for (const auto& each : std::exchange(waiting, {})) {
      faults->survives([&] { hub.resolve(each.first, each.second); });
    }
  }

  static json::object identity_of(const account& user) {
    user.faults->at("select");
    return json::object{}.add("id", user.name);
  }

  [[nodiscard]] cursor::options cursor_options() {
    cursor::options chosen{.min_move = 2, .backpressure = {{.max_buffered_bytes = 300}}};
    chosen.position = [this](json::view data) -> std::optional<cursor::point> {
      faults->at("position");
      return cursor::point{data["x"].as_number().value(), data["y"].as_number().value()};
    };
    return chosen;
  }

  injector* faults;
  int open_by_hooks = 0;
  int unanswered = 0;
  std::vector<std::pair<ticket, bool>> waiting;
  faulty_observer observer{*faults};
  roomwire::hub<account> hub;
  faulty_plugin first{hub, *faults};
  cursor::service cursors{hub, identity_of, cursor_options()};
  presence::service people{hub, identity_of, {.client_fields = {"mood"}}};
  reaction::service reactions{hub, identity_of};
  recovery history{hub,
                   {.records =
                        [this](std::string_view) {
                          faults->at("records");
                          return true;
                        },
                    .identify =
                        [this](connection_id) {
                          faults->at("identify");
                          return std::string{};
                        }}};
  codec_publisher<faulty_codec> news{hub, {faults}};
  requester questions{hub};
  graceful_shutdown shutdown{hub};
  pressure_monitor pressure{hub, {.publish_rate = 3, .read_memory = [this] {
                                    faults->at("read_memory");
                                    return memory_reading{};
                                  }}};
  faulty_backplane link;
  std::optional<cluster::node> node;
  timer tick{hub.clock(), [this] {
               tick.arm_after(std::chrono::seconds{1});
               faults->at("timer");
             }};
};

}  // namespace simulation::faulty
