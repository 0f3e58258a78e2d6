#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/wire/control.hpp>
#include <roomwire/wire/names.hpp>

#include <cstddef>

namespace roomwire {

/// The options of `hub`. Sizes are in bytes.
struct hub_options {
  /// A larger message from a client closes its connection, with code 1009.
  std::size_t max_payload = max_message_bytes;

  /// A data frame is dropped for a connection that already has more than this queued.
  std::size_t max_backpressure = std::size_t{1} << 20U;

  /// Control frames queue past `max_backpressure`. This many bytes of them close the connection,
  /// with code 4429.
  std::size_t max_control_backlog = std::size_t{1} << 20U;

  /// Which topics a client may name.
  topic_rules topics{};

  /// @{
  /// What one connection may make the hub hold. Past either, a subscribe is denied as RATE_LIMITED.
  std::size_t max_subscriptions = 65536;
  std::size_t max_pending_checks = 4096;
  /// @}
  /// The topics that have a binary id on one connection. Further ones stay JSON.
  std::size_t max_topic_ids = 65536;
  /// The tokens that are kept of one `hello`. Further ones are ignored.
  std::size_t max_capabilities = 64;

  /// Refuse every text past `max_control_frame_bytes` whose fourth byte is `y`, as the reference
  /// implementation does. Off, the host's own `{"type":...}` messages may be any size.
  bool limit_all_typed_messages = false;

  /// Close a connection, with code 4429, where a data frame would be dropped over
  /// `max_backpressure`. Plug-ins that hold back and catch up later, as cursors do, drop none.
  bool close_on_backpressure = false;

  /// @{
  /// The `memory_budget`: what plug-ins may keep for one connection in all its topics, such as its
  /// presence fields, and for all connections together.
  std::size_t max_connection_memory = std::size_t{8} << 20U;
  std::size_t max_memory = std::size_t{1} << 30U;
  /// @}

  /// The refused requests that are remembered for one connection. A further one is not tried again,
  /// and brings `LIMIT_REACHED` in place of a `refused` frame.
  std::size_t max_refusals = 1024;

  /// The largest frame that a client may send to a plug-in, such as a move, a presence update or a
  /// reply. It can be raised as far as `max_payload`. The hub's own frames stay under 8,192 bytes.
  std::size_t max_control_frame_bytes = control_frame_limit - 1;

  /// Take a control frame wherever its `type` stands, for clients whose JSON library sorts members.
  /// Off, such a frame is counted and goes to the host, as the protocol has it.
  bool read_type_anywhere = false;
};

/// Names the first option that is out of range.
constexpr result<void> validate(const hub_options& options) noexcept {
  const auto refuse = [](const char* message) { return error{errc::invalid_option, message}; };
  if (options.max_payload == 0) return refuse("max_payload must be above 0");
  if (options.max_control_backlog == 0) return refuse("max_control_backlog must be above 0");
  if (options.topics.max_length == 0) return refuse("topics.max_length must be above 0");
  if (options.max_subscriptions == 0) return refuse("max_subscriptions must be above 0");
  if (options.max_pending_checks == 0) return refuse("max_pending_checks must be above 0");
  if (options.max_connection_memory == 0) return refuse("max_connection_memory must be above 0");
  if (options.max_memory == 0) return refuse("max_memory must be above 0");
  if (options.max_control_frame_bytes < control_frame_limit - 1 ||
      (options.max_control_frame_bytes >= control_frame_limit &&
       options.max_control_frame_bytes > options.max_payload)) {
    return refuse("max_control_frame_bytes must be from 8,191 to max_payload");
  }
  return {};
}

}  // namespace roomwire
