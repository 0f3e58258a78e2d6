#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/cursor/decoder_limits.hpp>

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fuzz {

/// Reads cursor payloads one field at a time, with none of the decoder's fast paths. It passes over
/// users and the bits of schema 4. Copy it first to undo a payload.
class plain_cursor_reader {
 public:
  explicit plain_cursor_reader(const roomwire::cursor::decoder_limits& limits) : limits_{limits} {}

  roomwire::result<void> read(std::uint8_t schema, std::string_view payload) {
    using roomwire::cursor::event_kind;
    keys.clear();
    positions.clear();
    roomwire::byte_reader in{payload};
    ROOMWIRE_TRY(first, in.u8());
    const event_kind kind{first};
    if (kind < event_kind::update || kind > event_kind::catalog) return refused;
    if (kind <= event_kind::bulk && schema >= 3) {
      ROOMWIRE_TRY(elapsed, in.varint());
      clock += elapsed;
      if (clock > roomwire::max_wire_integer) return refused;
    }
    ROOMWIRE_TRY(count, kind == event_kind::bulk || kind == event_kind::catalog ? in.varint() : 1);
    while (keys.size() < count) {
      ROOMWIRE_TRY(key, schema == 1 ? in.str() : read_reference(in));
      keys.emplace_back(key);
      if (kind >= event_kind::join) ROOMWIRE_CHECK(in.str());
      if (kind <= event_kind::bulk && schema < 4) ROOMWIRE_CHECK(read_position(in));
    }
    return {};
  }

  std::vector<std::string> keys;
  std::vector<roomwire::cursor::position> positions;
  std::uint64_t clock = 0;

 private:
  static constexpr roomwire::error refused{roomwire::errc::wrong_shape, "refused"};

  roomwire::result<void> read_position(roomwire::byte_reader& in) {
    ROOMWIRE_TRY(x, in.f32());
    ROOMWIRE_TRY(y, in.f32());
    if (!std::isfinite(x) || !std::isfinite(y)) return refused;
    positions.push_back({x, y});
    return {};
  }

  roomwire::result<std::string_view> read_reference(roomwire::byte_reader& in) {
    ROOMWIRE_TRY(tag, in.varint());
    if (tag == 1) return in.str();
    if (tag > 1) {
      if (!bound_.contains(tag - 2)) return refused;
      return std::string_view{bound_.at(tag - 2)};
    }
    ROOMWIRE_TRY(id, in.varint());
    ROOMWIRE_TRY(key, in.str());
    if (id >= limits_.max_ids || key.size() > limits_.max_key_size) return refused;
    bound_[id] = key;
    return key;
  }

  roomwire::cursor::decoder_limits limits_;
  std::map<std::uint64_t, std::string> bound_;
};

}  // namespace fuzz
