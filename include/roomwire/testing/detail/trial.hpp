#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/testing/detail/hub_probe.hpp>
#include <roomwire/testing/detail/websocket_peer.hpp>
#include <roomwire/testing/transport_rig.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace roomwire::testing::detail {

inline result<void> expect(bool holds, const char* otherwise) {
  if (holds) return {};
  return error{errc::wrong_shape, otherwise};
}

/// `size` bytes that differ for each `number`, and that are ASCII in a text message.
inline recorded_message numbered(message_kind kind, std::size_t number, std::size_t size) {
  std::string unit = std::to_string(number) + ':';
  if (kind == message_kind::binary) unit.append("\0\x80\xff", 3);
  while (unit.size() < size) unit += unit;
  unit.resize(size);
  return {kind, false, std::move(unit)};
}

/// Both ends of one connection. `server` belongs to the hub's thread.
struct link {
  websocket_peer& client;
  visit& server;

  void client_sends(const recorded_message& out) const {
    client.send({out.kind == message_kind::text ? opcode::text : opcode::binary, out.bytes});
  }
};

/// What one check works with. Its callbacks on the hub end with it, so whatever they refer to must
/// be owned by them or by the trial.
class trial {
 public:
  const transport_check_options& options;

  trial(transport_rig& rig, const transport_check_options& chosen) : options{chosen}, rig_{&rig} {
    rig.on_hub([this](hub<>& watched) { probe_.emplace(watched); });
  }
  trial(const trial&) = delete;
  trial& operator=(const trial&) = delete;
  ~trial() {
    on_hub([this] { probe_.reset(); });
  }

  void on_hub(const std::function<void()>& work) {
    rig_->on_hub([&](hub<>&) { work(); });
  }

  // For the hub's thread.
  hub_probe& probe() noexcept { return *probe_; }
  hub_base& host() noexcept { return probe_->host(); }

  /// Keeps the peers going until `done`, which runs on the hub's thread, for at most `longest`.
  bool holds_within(duration longest, const std::function<bool()>& done) {
    constexpr std::chrono::milliseconds step{2};
    for (duration waited{};; waited += step) {
      for (websocket_peer& peer : peers_) peer.pump();
      bool holds = false;
      on_hub([&] { holds = done(); });
      if (holds || waited >= longest) return holds;
      rig_->pause(step);
    }
  }

  result<void> await(const std::function<bool()>& done, const char* otherwise) {
    return expect(holds_within(options.patience, done), otherwise);
  }

  void pause(duration length) { rig_->pause(length); }

  /// A new connection, whose `welcome` has arrived and been taken off its messages.
  result<link> connect(bool offer_deflate = false) {
    websocket_peer& client = peers_.emplace_back(rig_->connect(), options.path, offer_deflate);
    visit* server = nullptr;
    const auto welcomed = [&] {
      if (client.messages.empty() || probe().visits.size() != peers_.size()) return false;
      server = &probe().visits.back();
      return true;
    };
    ROOMWIRE_CHECK(await([&] { return client.is_upgraded(); },
                         "the server did not answer a WebSocket handshake on its path with 101"));
    ROOMWIRE_CHECK(await(welcomed, "a new connection was not opened on the hub and welcomed"));
    ROOMWIRE_CHECK(expect(client.messages.front().bytes.starts_with(R"({"type":"welcome")"),
                          "the first message was not the hub's welcome"));
    client.messages.erase(client.messages.begin());
    return link{client, *server};
  }

  /// Each message must reach the client, and the hub, exactly as it is.
  result<void> exchange(const link& ends, const std::vector<recorded_message>& messages) {
    ends.client.messages.clear();
    on_hub([&] {
      ends.server.messages.clear();
      for (const recorded_message& out : messages) probe().send(ends.server.id, out);
    });
    ROOMWIRE_CHECK(client_gets(ends, messages));
    for (const recorded_message& out : messages) ends.client_sends(out);
    return hub_gets(ends, messages);
  }

  result<void> client_gets(const link& ends, const std::vector<recorded_message>& wanted) {
    ROOMWIRE_CHECK(await([&] { return ends.client.messages.size() >= wanted.size(); },
                         "a message that the transport accepted did not reach the client"));
    return expect(ends.client.messages == wanted,
                  "the client got other messages than were sent, or in another order");
  }

  result<void> hub_gets(const link& ends, const std::vector<recorded_message>& wanted) {
    bool same = false;
    const auto arrived = [&] {
      same = ends.server.messages == wanted;
      return ends.server.messages.size() >= wanted.size();
    };
    ROOMWIRE_CHECK(await(arrived, "a client's message did not reach the hub"));
    return expect(same, "the hub got other messages than the client sent, or in another order");
  }

  result<void> still_works(const link& ends) {
    return exchange(ends, {numbered(message_kind::text, 0, 8)});
  }

 private:
  transport_rig* rig_;
  std::optional<hub_probe> probe_;
  std::list<websocket_peer> peers_;
};

}  // namespace roomwire::testing::detail
