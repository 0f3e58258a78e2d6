#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/base/result.hpp>
#include <roomwire/json/detail/string_store.hpp>
#include <roomwire/json/view.hpp>
#include <roomwire/presence/format.hpp>
#include <roomwire/wire/detail/payload.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace roomwire::presence {

/// Reads presence events in either form. No message depends on another: the decoder holds only
/// storage, which it reuses. An event views its input and the decoder, and is valid until the next
/// call. Entries come in the order in which they were written.
class decoder {
 public:
  /// Reads a binary payload, given the schema byte of its frame. Bytes after the last field are
  /// ignored. An error has the offset in the payload.
  result<event> decode(std::uint8_t frame_schema, std::string_view payload) {
    if (frame_schema != schema) return error{errc::unknown_schema, "unknown presence schema", 0};
    byte_reader in{payload};
    ROOMWIRE_TRY(first, in.u8());
    const event_kind kind{first};
    if (kind < event_kind::state || kind > event_kind::heartbeat) {
      return error{errc::unknown_op, "unknown presence op", 0};
    }
    ROOMWIRE_CHECK(read_roster(in, members_));
    if (kind != event_kind::diff) return event{kind, members_};
    ROOMWIRE_CHECK(read_roster(in, leaves_));
    return event{kind, members_, leaves_};
  }

  /// Reads the event name and data of a JSON envelope. Any part of a `diff` may be absent or
  /// `null`. Fails with `unknown_op` for another name, and with `wrong_shape` for other data.
  result<event> decode(std::string_view name, json::view data) {
    keys_.start(data);
    if (name == event_name(event_kind::diff)) return read_diff(data);
    const event_kind kind =
        name == event_name(event_kind::state) ? event_kind::state : event_kind::heartbeat;
    if (name != event_name(kind)) return error{errc::unknown_op, "unknown presence event"};
    if (kind == event_kind::heartbeat && data.is_array()) return read_keys(data);
    if (!data.is_object()) return misshapen("a roster is not an object", data, data);
    return event{kind, read_object(data, members_)};
  }

  /// Whether a key of the last JSON event had a lone surrogate, which was read as U+FFFD. It is for
  /// `encode`: this is not for users, and may change.
  [[nodiscard]] bool replaced_any() const noexcept { return keys_.replaced_any(); }

 private:
  static result<void> read_roster(byte_reader& in, std::vector<entry>& roster) {
    constexpr std::size_t smallest_entry = 2;  // The two lengths.
    ROOMWIRE_TRY(count, roomwire::detail::read_count(in, smallest_entry));
    roster.clear();
    while (roster.size() < count) {
      ROOMWIRE_TRY(key, in.str());
      ROOMWIRE_TRY(value, roomwire::detail::read_json(in));
      // Filled in place: a temporary would be stored in halves and loaded whole, which stalls.
      entry& added = roster.emplace_back();
      added.key = key;
      added.value = value;
    }
    return {};
  }

  static error misshapen(const char* message, json::view part, json::view data) noexcept {
    return {errc::wrong_shape, message,
            static_cast<std::size_t>(part.str().data() - data.str().data())};
  }

  result<event> read_diff(json::view data) {
    if (!data.is_object()) return misshapen("a diff is not an object", data, data);
    json::view joins;
    json::view leaves;
    json::view updates;
    for (const auto& [name, value] : data.members()) {
      if (name.is("joins")) joins = value;
      if (name.is("leaves")) leaves = value;
      if (name.is("updates")) updates = value;
    }
    for (const json::view roster : {joins, leaves}) {
      if (roster.is_object() || roster.is_null()) continue;
      return misshapen("a roster is not an object", roster, data);
    }
    // As in the reference implementation, an `updates` that holds no entries counts as none.
    if (!updates.elements().empty()) return misshapen("updates is not an object", updates, data);
    return event{event_kind::diff, read_object(joins, members_), read_object(leaves, leaves_),
                 read_object(updates, updates_)};
  }

  std::span<const entry> read_object(json::view object, std::vector<entry>& roster) {
    roster.clear();
    for (const auto& [key, value] : object.members()) roster.push_back({*keys_.read(key), value});
    return roster;
  }

  event read_keys(json::view array) {
    members_.clear();
    for (const json::view element : array.elements()) {
      if (const auto key = keys_.read(element)) members_.push_back({*key});
    }
    return {.kind = event_kind::heartbeat, .members = members_, .keys_only = true};
  }

  std::vector<entry> members_;
  std::vector<entry> leaves_;
  std::vector<entry> updates_;
  json::detail::string_store keys_;
};

}  // namespace roomwire::presence
