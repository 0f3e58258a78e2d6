#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/json/detail/depth.hpp>
#include <roomwire/server/hub_parts.hpp>
#include <roomwire/server/publish_options.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/envelope.hpp>

#include <cstddef>
#include <limits>
#include <string_view>

namespace roomwire {

/// An event's data nests at most this deep, which allows for a `batch` and an envelope.
inline constexpr std::size_t max_event_depth = json::max_depth - 3;

/// Whether an event can go on the wire: its names are legal, and a client will not discard it for
/// its size (`too_large`) or its depth (`too_deep`).
inline result<void> check_event(std::string_view topic, std::string_view event, json::view data,
                                const publish_options& options = {}) noexcept {
  // The envelope's punctuation, with the longest seq and spread.
  constexpr std::size_t overhead = 96;
  ROOMWIRE_CHECK(check_name(topic));
  ROOMWIRE_CHECK(check_name(event));
  if (topic.size() + event.size() + data.str().size() + overhead > max_message_bytes) {
    return error{errc::too_large, "event is over 1 MiB, which clients discard"};
  }
  ROOMWIRE_CHECK(json::detail::check_depth(data, max_event_depth));
  if (options.seq > max_wire_integer) return error{errc::out_of_range, "seq is past 2^53 - 1"};
  const double spread = options.spread_ms.value_or(0);
  if (!(spread >= 0 && spread <= (std::numeric_limits<double>::max)())) {
    return error{errc::invalid_option, "spread_ms must be finite and not negative"};
  }
  return {};
}

/// For each send of a fan-out: tells the plug-ins if `status` means that the event was lost.
inline void report_if_missed(hub_parts& parts, subscription& member, const envelope& event,
                             send_status status) {
  if (status == send_status::dropped) parts.listeners.notify(&listener::on_missed, member, event);
}

/// One publish of an event that has passed `check_event`, during a turn. It takes the seq, calls
/// `fan_out(topic&, const envelope&)`, which sends and returns the size to count, and tells the
/// plug-ins. Every way of publishing goes through here, so history and relays miss none.
template <class FanOut>
void broadcast(hub_parts& parts, std::string_view topic, std::string_view event, json::view data,
               const publish_options& options, FanOut fan_out) {
  const topic_hold channel = parts.topics.hold(topic);
  if (options.seq != 0) channel->set_seq(options.seq);
  const std::uint64_t seq =
      options.seq == 0 && options.sequenced ? channel->next_seq() : options.seq;
  const envelope published{channel->name(), event, data, seq, options.spread_ms};
  parts.delivery.count_broadcast(*channel, fan_out(*channel, published));
  parts.listeners.notify(&listener::on_published, *channel, published, options);
}

}  // namespace roomwire
