#pragma once

#include <roomwire/base/result.hpp>
#include <roomwire/json/view.hpp>
#include <roomwire/wire/frame.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace roomwire {

/// What a binary frame stands for. It may view the frame, and the decoder's own storage.
struct decoded_event {
  std::string_view event{};
  json::view data{};
};

/// How a client reads the binary frames of some topics. Set either `decode` or `sink`.
///
/// Each connection gets a fresh copy, so what a function captures by value is that connection's
/// state. It sees every frame, listened to or not, and refuses one by returning an error.
struct client_codec {
  /// The `hello` tokens that ask for these frames.
  std::vector<std::string> capabilities{};

  /// Whether a frame depends on those before it. If so, a refused frame restarts the connection.
  bool is_stateful = false;

  /// Gives an event, which is delivered as if it had come as JSON.
  std::function<result<decoded_event>(std::string_view topic, const frame&)> decode{};

  /// Uses the frame itself. Nothing is delivered, and the topic's offset stays where it is.
  std::function<result<void>(std::string_view topic, const frame&)> sink{};
};

}  // namespace roomwire
