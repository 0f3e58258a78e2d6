#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/base/detail/big_endian.hpp>
#include <roomwire/base/result.hpp>
#include <roomwire/cursor/decoder_limits.hpp>
#include <roomwire/cursor/detail/codec/bindings.hpp>
#include <roomwire/cursor/detail/codec/bits.hpp>
#include <roomwire/cursor/detail/codec/position_bits.hpp>
#include <roomwire/cursor/detail/codec/read_observer.hpp>
#include <roomwire/cursor/detail/codec/track_table.hpp>
#include <roomwire/cursor/detail/codec/warm_packed_reader.hpp>
#include <roomwire/cursor/detail/codec/warm_reader.hpp>
#include <roomwire/cursor/event.hpp>
#include <roomwire/wire/detail/payload.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace roomwire::cursor::detail {

/// What a decoder keeps from one payload to the next.
struct decoder_state {
  void commit(const event& message) {
    keys.commit();
    tracks.commit();
    if (message.kind == event_kind::remove) tracks.remove(message.key);
    if (message.time_ms) clock = static_cast<std::uint64_t>(*message.time_ms);
  }

  decoder_limits limits;
  bindings keys{};
  track_table tracks{};
  std::uint64_t clock = 0;
  // Storage for events, which only grows.
  std::vector<keyed_position> positions{};
  std::vector<keyed_value> users{};
};

/// Reads one payload. It leaves its changes to the keys and tracks uncommitted, and makes none to
/// the clock.
template <class Observer>
class payload_reader {
 public:
  payload_reader(decoder_state& state, schema form, std::string_view payload,
                 Observer observer) noexcept
      : state_{state}, form_{form}, payload_{payload}, in_{payload}, observer_{observer} {}

  result<event> read() {
    observer_.on_field(field_kind::op);
    ROOMWIRE_TRY(first, in_.u8());
    const event_kind kind{first};
    if (kind == event_kind::update || kind == event_kind::bulk) return read_positions(kind);
    if (kind == event_kind::join || kind == event_kind::catalog) return read_users(kind);
    if (kind != event_kind::remove) return error{errc::unknown_op, "unknown cursor op", 0};
    ROOMWIRE_TRY(key, read_key());
    return event{.kind = kind, .key = key};
  }

 private:
  /// The warm paths report no fields.
  static constexpr bool has_warm_paths = std::is_same_v<Observer, no_observer>;

  result<std::size_t> read_count(event_kind kind, std::size_t entry_size) {
    if (kind == event_kind::update || kind == event_kind::join) return 1;
    observer_.on_field(field_kind::count);
    return roomwire::detail::read_count(in_, entry_size);
  }

  result<event> read_users(event_kind kind) {
    ROOMWIRE_TRY(count, read_count(kind, 2));
    state_.users.clear();
    while (state_.users.size() < count) {
      ROOMWIRE_TRY(key, read_key());
      observer_.on_field(field_kind::user);
      ROOMWIRE_TRY(user, roomwire::detail::read_json(in_));
      state_.users.push_back({key, user});
    }
    return event{.kind = kind, .values = state_.users};
  }

  result<event> read_positions(event_kind kind) {
    event message{kind};
    if (form_ >= schema::stamped) {
      observer_.on_field(field_kind::stamp);
      ROOMWIRE_TRY(elapsed, in_.varint());
      if (elapsed > max_wire_integer - state_.clock) {
        return error{errc::out_of_range, "stamp takes the clock past 2^53 - 1", 1};
      }
      message.time_ms = static_cast<std::int64_t>(state_.clock + elapsed);
    }
    const bool packed = form_ == schema::packed;
    ROOMWIRE_TRY(count, read_count(kind, packed ? 1 : 1 + position_size));
    if (state_.positions.size() < count) state_.positions.resize(count);
    const std::span<keyed_position> entries{state_.positions.data(), count};
    ROOMWIRE_CHECK(packed ? read_packed(entries) : read_plain(entries));
    message.positions = entries;
    return message;
  }

  result<void> read_plain(std::span<keyed_position> entries) {
    for (; !entries.empty(); entries = entries.subspan(1)) {
      if (has_warm_paths && form_ != schema::full_keys) {
        warm_reader warm{in_.rest(), state_.keys.by_tag(), entries};
        warm.read();
        entries = warm.entries();
        if (entries.empty()) break;
        ROOMWIRE_CHECK(in_.bytes(in_.rest().size() - warm.bytes().size()));
      }
      ROOMWIRE_TRY(key, read_key());
      const std::size_t start = in_.offset();
      observer_.on_field(field_kind::position);
      ROOMWIRE_TRY(field, in_.bytes(position_size));
      const std::uint64_t word = roomwire::detail::get_u64(field.data());
      if (!both_finite(word)) return error{errc::not_finite, "position is not finite", start};
      entries[0] = {key, to_position(word)};
    }
    return {};
  }

  result<void> read_packed(std::span<keyed_position> entries) {
    ROOMWIRE_CHECK(open_tracks(entries));
    track_table& tracks = state_.tracks;
    bit_reader bits{payload_, in_.offset()};
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (has_warm_paths) i = read_warm_codes(bits, tracks, entries, i);
      if (i == entries.size()) break;
      ROOMWIRE_TRY(at, tracks.tracks()[tracks.opened()[i].slot_id].decode(bits, observer_));
      entries[i].at = at;
    }
    return {};
  }

  /// Reads the keys of schema 4.
  result<void> open_tracks(std::span<keyed_position> entries) {
    track_table& tracks = state_.tracks;
    tracks.start(entries.size());
    for (; !entries.empty(); entries = entries.subspan(1)) {
      if (has_warm_paths) {
        std::string_view rest = in_.rest();
        read_warm_tags(rest, state_.keys.by_tag(), tracks, entries);
        ROOMWIRE_CHECK(in_.bytes(in_.rest().size() - rest.size()));
        if (entries.empty()) break;
      }
      const std::size_t start = in_.offset();
      ROOMWIRE_TRY(key, read_key());
      entries[0].key = key;
      tracks.open(key, tag_);
      if (tracks.size() > state_.limits.max_tracks) {
        return error{errc::limit_reached, "keys with tracks are past max_tracks", start};
      }
      if (tracks.key_bytes() > state_.limits.max_total_key_bytes) {
        return error{errc::limit_reached, "keys with tracks are past max_total_key_bytes", start};
      }
    }
    return {};
  }

  result<std::string_view> read_key() {
    if (form_ == schema::full_keys) return read_text(field_kind::full_key);
    const std::size_t start = in_.offset();
    observer_.on_field(field_kind::key_tag);
    ROOMWIRE_TRY(tag, in_.varint());
    if (tag == bind_tag) return read_binding(start);
    tag_ = static_cast<std::size_t>(tag);
    if (tag == inline_tag) return read_text(field_kind::key_text);
    const std::string_view key = state_.keys.find(tag);
    if (key.data() == nullptr) return error{errc::unbound_id, "cursor id is not bound", start};
    return key;
  }

  result<std::string_view> read_binding(std::size_t start) {
    const decoder_limits& limits = state_.limits;
    observer_.on_field(field_kind::key_id);
    ROOMWIRE_TRY(id, in_.varint());
    if (id >= limits.max_ids) return error{errc::out_of_range, "cursor id is past max_ids", start};
    ROOMWIRE_TRY(key, read_text(field_kind::key_text));
    if (key.size() > limits.max_key_size) {
      return error{errc::too_large, "bound key is past max_key_size", start};
    }
    tag_ = static_cast<std::size_t>(id) + first_id_tag;
    state_.keys.bind(tag_, key);
    state_.tracks.rebind(tag_);
    if (state_.keys.key_bytes() > limits.max_total_key_bytes) {
      return error{errc::limit_reached, "bound keys are past max_total_key_bytes", start};
    }
    return key;
  }

  result<std::string_view> read_text(field_kind kind) {
    observer_.on_field(kind);
    return in_.str();
  }

  decoder_state& state_;
  schema form_;
  std::string_view payload_;
  byte_reader in_;
  /// The tag that refers to the key just read.
  std::size_t tag_ = inline_tag;
  Observer observer_;
};

/// Reads a payload of any schema. One that is refused has no effect on later ones. `Observer` is
/// `no_observer`, or a reference to a type with its members.
template <class Observer = no_observer>
inline result<event> read_payload(decoder_state& state, schema form, std::string_view payload,
                                  Observer observer = {}) {
  if (form < schema::full_keys || form > schema::packed) {
    return error{errc::unknown_schema, "unknown cursor schema", 0};
  }
  // Undoing a refused frame here, and not as it fails, also covers one that ran out of memory.
  state.keys.roll_back();
  state.tracks.roll_back();
  auto message = payload_reader<Observer>{state, form, payload, observer}.read();
  if (message) state.commit(*message);
  return message;
}

}  // namespace roomwire::cursor::detail
