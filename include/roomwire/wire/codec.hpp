#pragma once

#include <roomwire/json/view.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace roomwire {

namespace detail {

template <class T>
concept has_schema = requires(const T& value) {
  { value.schema } -> std::convertible_to<std::uint8_t>;
};

template <class T>
concept names_a_format = has_schema<T> && requires(const T& codec) {
  { codec.capability } -> std::convertible_to<std::string_view>;
};

template <class T>
concept declares_state = requires { typename T::state; };

template <class T, class Connection>
concept has_attach = requires(T& codec, const Connection& client) {
  { codec.attach(client) } -> std::same_as<std::optional<typename T::state>>;
};

template <class T, class Connection>
concept has_detach = requires(T& codec, const Connection& client, typename T::state& state) {
  codec.detach(client, state);
};

// An `attach` or `detach` of the wrong shape is refused, rather than never called.
template <class T, class Connection>
concept can_attach = has_attach<T, Connection> || !requires { &T::attach; };

template <class T, class Connection>
concept can_detach = has_detach<T, Connection> || !requires { &T::detach; };

}  // namespace detail

/// A binary form for events, the same for every connection:
///
///     static constexpr std::string_view capability = "prices.protocol:1";  // the `hello` token
///     static constexpr std::uint8_t schema = 1;                            // each frame's version
///     bool encode(std::string& out, std::string_view event, json::view data);
///
/// `encode` appends a payload to `out`, or declines with false, and the event then goes as JSON.
template <class T>
concept stateless_codec =
    detail::names_a_format<T> &&
    requires(T& codec, std::string& out, std::string_view event, json::view data) {
      { codec.encode(out, event, data) } -> std::same_as<bool>;
    };

/// A binary form that depends on what a `Connection` has been sent. Beside `capability` and
/// `schema` it has:
///
///     struct state { ... };  // for one connection, across topics; may have its own `schema`
///     bool encode(std::string& out, std::string_view event, json::view data, state&);
///
/// and, if it needs them:
///
///     std::optional<state> attach(const Connection&);  // once, at first use; by default `state{}`
///     void detach(const Connection&, state&);          // once for each state
///
/// An `encode` that declines must leave the state as it was. A connection that `attach` gives no
/// state gets the stateless form if the codec has that too, and otherwise JSON.
template <class T, class Connection>
concept stateful_codec = detail::names_a_format<T> && detail::can_attach<T, Connection> &&
                         detail::can_detach<T, Connection> &&
                         requires(T& codec, typename T::state& state, std::string& out,
                                  std::string_view event, json::view data) {
                           { codec.encode(out, event, data, state) } -> std::same_as<bool>;
                         };

/// Either kind. One that declares a `state` must be stateful in full.
template <class T, class Connection>
concept codec_for =
    stateful_codec<T, Connection> || (stateless_codec<T> && !detail::declares_state<T>);

}  // namespace roomwire
