#pragma once

#include <roomwire/reaction/event.hpp>
#include <roomwire/reaction/options.hpp>
#include <roomwire/reaction/service_stats.hpp>
#include <roomwire/server/plugin_api.hpp>
#include <roomwire/wire/envelope.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire::reaction::detail {

/// What all the rooms of one service share. Turns never nest, so one set of buffers serves them.
struct context {
  plugin_api hub;
  reaction::options options;
  service_stats stats{};
  std::vector<message_body> envelopes{};
  std::string whole_batch{};
  std::string own_batch{};
};

/// Gathers one topic's reactions, and sends them to its subscribers at a bounded rate. For use
/// during a turn.
class room {
 public:
  room(context& shared, std::string_view name) : shared_{&shared}, topic_{shared.hub.hold(name)} {}

  [[nodiscard]] bool is_full() const noexcept {
    return pending_.size() >= shared_->options.max_per_flush || text_.size() >= full_bytes;
  }

  [[nodiscard]] time_point next_flush() const noexcept { return next_flush_; }

  /// For a checked event, while it is not full. A quiet room sends it at once.
  void add(const event& sent, connection_id sender) {
    const std::string channel = std::string{channel_prefix}.append(topic_->name());
    const std::size_t start = text_.size();
    roomwire::detail::write_envelope(
        text_, {channel, sent.name, sent.data, ++seq_, {}, sent.id, sent.from});
    pending_.push_back({sender, start, text_.size() - start});
    ++shared_->stats.accepted;

    if (timer_.armed()) return;
    shared_->hub.clock().now() >= next_flush_ ? flush() : timer_.arm(next_flush_);
  }

  /// The service's participants in it.
  std::size_t members = 0;

 private:
  /// With one more reaction of the largest size, a batch is still far below a client's 1 MiB.
  static constexpr std::size_t full_bytes = std::size_t{256} << 10U;

  struct entry {
    connection_id sender;
    /// Its envelope, in `text_`.
    std::size_t start = 0;
    std::size_t size = 0;
  };

  [[nodiscard]] std::string_view envelope_of(const entry& each) const {
    return std::string_view{text_}.substr(each.start, each.size);
  }

  message_body write_batch(std::string& out, connection_id except = {}) const {
    out = R"({"type":"batch","events":[)";
    for (const entry& each : pending_) {
      if (!except || each.sender != except) out.append(envelope_of(each)) += ',';
    }
    out.back() = ']';
    return shared_->hub.delivery().body(out += '}');
  }

  void flush() {
    const plugin_api hub = shared_->hub;
    for (const entry& each : pending_) {
      shared_->envelopes.push_back(hub.delivery().body(envelope_of(each)));
    }
    const message_body whole_batch = write_batch(shared_->whole_batch);
    std::size_t messages = 0;
    for (subscription* const member : topic_->subscribers()) messages += send(*member, whole_batch);
    hub.delivery().count_broadcast(*topic_, text_.size());
    ++shared_->stats.flushes;
    next_flush_ = hub.clock().now() + hub.flush_period(shared_->options.topic_throttle, messages);

    shared_->envelopes.clear();
    // A room that is quiet again holds nothing of its busiest moment.
    pending_ = std::vector<entry>{};
    std::string{}.swap(text_);
  }

  /// Gives the number of messages.
  std::size_t send(subscription& member, const message_body& whole_batch) {
    const connection& client = member.client();
    const auto is_foreign = [&](const entry& each) { return each.sender != client.id(); };
    const auto wanted =
        static_cast<std::size_t>(std::count_if(pending_.begin(), pending_.end(), is_foreign));
    if (wanted == 0 || !member.is_live()) return 0;

    delivery& out = shared_->hub.delivery();
    if (client.buffered_amount() > shared_->options.max_buffered_bytes || !out.would_take(client)) {
      ++shared_->stats.skipped_subscribers;
      shared_->hub.report_limit_to_host(client, topic_->name(),
                                        "the connection is over max_buffered_bytes");
      return 0;
    }
    if (wanted > 1 && client.has_capability("batch")) {
      if (wanted == pending_.size()) {
        out.send_text(member, whole_batch, false);
      } else {
        out.send_text(member, write_batch(shared_->own_batch, client.id()), false);
      }
      return 1;
    }
    for (std::size_t at = 0; at < pending_.size() && out.would_take(client); ++at) {
      if (is_foreign(pending_[at])) out.send_text(member, shared_->envelopes[at], false);
    }
    return wanted;
  }

  context* shared_;
  /// The room's own topic, whose subscribers are the receivers. The channel has none.
  topic_hold topic_;
  std::uint64_t seq_ = 0;
  std::vector<entry> pending_;
  std::string text_;
  time_point next_flush_ = (time_point::min)();
  timer timer_{shared_->hub.clock(), [this] { flush(); }};
};

}  // namespace roomwire::reaction::detail
