#pragma once

#include <roomwire/json/fields.hpp>
#include <roomwire/server/detail/membership.hpp>
#include <roomwire/server/host_events.hpp>
#include <roomwire/server/hub_parts.hpp>
#include <roomwire/wire/control.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace roomwire::detail {

/// Sorts each message from a client: the hub's own, a plug-in's, refused, or the host's.
class inbound {
 public:
  inbound(hub_parts& parts, membership& members) noexcept : parts_{&parts}, members_{&members} {}

  /// During a turn. True if `arrived` is for the host, with what was learned filled in.
  bool sort(connection& client, client_message& arrived) {
    const std::string_view bytes = arrived.bytes;
    if (bytes.size() > parts_->options.max_payload) {
      ++parts_->stats.oversized_messages;
      parts_->connections.close(client, close_code::too_big, "message too large");
      return false;
    }
    if (arrived.kind == message_kind::binary) return admitted(client, {});
    const std::size_t limit = parts_->options.max_control_frame_bytes;
    const bool oversized = bytes.size() > limit;
    const bool may_be_read = may_be_control_frame(bytes) || parts_->options.read_type_anywhere;
    if (may_be_read && !oversized && offer_unparsed(client, bytes)) return false;
    if (!may_be_control_frame(bytes)) {
      if (!has_known_type(bytes)) return admitted(client, {});
      if (!may_be_read) return pass_on_unread(client, arrived);
    }
    if (oversized && parts_->options.limit_all_typed_messages)
      return refuse(client, bytes.size(), limit + 1);

    const auto frame = json::fields::parse(bytes);
    if (!frame) {
      ++parts_->stats.malformed_messages;
      arrived.malformed = frame.error();
      return admitted(client, {});
    }
    arrived.object = frame->object();
    const std::string_view type = (*frame)["type"].as_string(scratch_).value_or("");
    if (type == "subscribe" || type == "subscribe-batch") {
      parts_->listeners.notify(&listener::on_subscribe_frame, client);
    }
    if (bytes.size() >= control_frame_limit && has_fixed_limit(type)) {
      return refuse(client, bytes.size(), control_frame_limit);
    }
    if (oversized && is_a_plugins(type)) return refuse(client, bytes.size(), limit + 1);
    if (take_own(client, type, *frame)) return false;
    if (!admitted(client, type) || offer_to_plugins(client, type, *frame)) return false;
    return !is_a_plugins(type) || admitted(client, {});
  }

 private:
  /// Whether this is an object whose `type`, wherever it stands, is the hub's or a plug-in's. Most
  /// of the host's messages are ruled out by a search, with no parse.
  bool has_known_type(std::string_view text) {
    if (text.size() > parts_->options.max_control_frame_bytes) return false;
    constexpr std::string_view name_end = "ype\"";
    for (auto at = text.find(name_end); at != std::string_view::npos;
         at = text.find(name_end, at + 1)) {
      const std::size_t quote = text.find('"', at + name_end.size());
      if (quote == std::string_view::npos) return false;
      if (!is_known(text.substr(quote + 1, text.find('"', quote + 1) - quote - 1))) continue;
      const auto frame = json::fields::parse(text);
      return frame && is_known((*frame)["type"].as_string(scratch_).value_or(""));
    }
    return false;
  }

  [[nodiscard]] bool is_known(std::string_view type) const {
    return has_fixed_limit(type) || is_a_plugins(type);
  }

  bool pass_on_unread(connection& client, client_message& arrived) {
    ++parts_->stats.unread_control_frames;
    arrived.is_unread_control_frame = true;
    parts_->limits.tell_host(client.id(), {{}, hub_service, unread_message});
    return admitted(client, {});
  }

  static constexpr const char* unread_message =
      "a control frame must start with {\"type\", unless read_type_anywhere is set";

  /// These repeat part of the frame in many answers, so their cost grows faster than their size.
  [[nodiscard]] bool has_fixed_limit(std::string_view type) const {
    return type == "hello" || type == "resume" || membership::owns_frame(type) ||
           (type == "replay" && is_a_plugins(type));
  }

  [[nodiscard]] bool is_a_plugins(std::string_view type) const {
    return std::any_of(parts_->listeners.begin(), parts_->listeners.end(),
                       [type](const listener* each) { return each->owns_frame(type); });
  }

  bool take_own(connection& client, std::string_view type, const json::fields& frame) {
    if (membership::owns_frame(type)) return members_->on_frame(client, type, frame);
    if (type == "resume") return take_resume(client, frame);
    if (type != "hello" || !frame["caps"].is_array()) return false;
    if (!parts_->connections.set_capabilities(client, frame["caps"])) {
      parts_->delivery.report_limit(client, {{}, hub_service, "hello is past max_capabilities"});
    }
    parts_->listeners.notify(&listener::on_hello, client);
    parts_->refusals.tell_client(client);
    return true;
  }

  bool take_resume(connection& client, const json::fields& frame) {
    const auto session = frame["sessionId"].as_string();
    if (!session || !frame["lastSeenSeqs"].is_object()) return false;
    replace_session(client, *session);
    if (is_a_plugins("resume")) return false;
    // A client may wait for `resumed`, so even a hub that has no history sends it.
    parts_->delivery.send_control(client, control_frame("resumed"));
    return true;
  }

  void replace_session(connection& client, std::string_view session) {
    if (session.size() != connection_table::session_id_size) return;
    if (!connection_table::count_named_session(client)) {
      ++parts_->stats.cap_refusals;
      return parts_->limits.tell_host(
          client.id(), {{}, hub_service, "the connection has resumed too many sessions"});
    }
    connection* const old = parts_->connections.find_session(session);
    if (old == nullptr) {
      parts_->listeners.notify(&listener::on_unknown_session, client, session);
    } else if (old != &client) {
      parts_->connections.close_replaced(*old);
    }
  }

  bool admitted(connection& client, std::string_view type) {
    return parts_->listeners.admit(client, type);
  }

  bool offer_unparsed(connection& client, std::string_view text) {
    return std::any_of(parts_->listeners.begin(), parts_->listeners.end(),
                       [&](listener* each) { return each->on_unparsed(client, text); });
  }

  bool offer_to_plugins(connection& client, std::string_view type, const json::fields& frame) {
    return std::any_of(parts_->listeners.begin(), parts_->listeners.end(), [&](listener* each) {
      return each->owns_frame(type) && each->on_frame(client, type, frame);
    });
  }

  bool refuse(connection& client, std::size_t size, std::size_t limit) {
    ++parts_->stats.oversized_messages;
    parts_->delivery.send_control(client, control_frame("error")
                                              .add("code", "CONTROL_FRAME_TOO_LARGE")
                                              .add("limit", limit)
                                              .add("size", size));
    return false;
  }

  hub_parts* parts_;
  membership* members_;
  std::string scratch_;
};

}  // namespace roomwire::detail
