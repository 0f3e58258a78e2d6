// The presence codec. The input is a binary payload, and also an event name, a space and JSON data.
#include <roomwire/presence/codec.hpp>

#include <charconv>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/target.hpp"

namespace {

using namespace roomwire;
using roster = std::vector<std::pair<std::string_view, std::string_view>>;

roster as_written(std::span<const presence::entry> entries) {
  roster all;
  for (const auto& [key, value] : entries) all.emplace_back(key, value.str());
  return all;
}

/// Where JavaScript puts a key: array indexes by their value, and then the rest.
std::uint32_t rank(std::string_view key) {
  std::uint32_t index = 0;
  std::from_chars(key.data(), key.data() + key.size(), index);
  return std::to_string(index) == key ? index : UINT32_MAX;
}

roster in_key_order(std::span<const presence::entry> entries) {
  std::multimap<std::uint32_t, presence::entry> ranked;
  for (const presence::entry& each : entries) ranked.emplace(rank(each.key), each);
  roster all;
  for (const auto& [place, each] : ranked) all.emplace_back(each.key, each.value.str());
  return all;
}

void compare(const presence::event& sent, const presence::event& read) {
  ROOMWIRE_REQUIRE(read.kind == sent.kind && read.keys_only == sent.keys_only);
  ROOMWIRE_REQUIRE(as_written(read.members) ==
                   (sent.keys_only ? as_written(sent.members) : in_key_order(sent.members)));
  ROOMWIRE_REQUIRE(as_written(read.leaves) == in_key_order(sent.leaves));
  ROOMWIRE_REQUIRE(as_written(read.updates) == in_key_order(sent.updates));
}

/// Both forms of an event read back as that event.
void check_forms(const presence::event& message) {
  presence::decoder reader;
  std::string text;
  write_json(text, message);
  const auto data = json::parse(text);
  // Values that are near the limit of depth pass it inside their roster.
  if (!data) return ROOMWIRE_REQUIRE(data.error().code == errc::too_deep);
  compare(message, reader.decode(event_name(message.kind), *data).value());

  std::string payload;
  const bool has_binary_form = message.updates.empty() && !message.keys_only;
  ROOMWIRE_REQUIRE(encode(payload, message) == has_binary_form);
  std::string from_json;
  ROOMWIRE_REQUIRE(presence::encode(from_json, event_name(message.kind), *data) == has_binary_form);
  ROOMWIRE_REQUIRE(from_json == payload && payload.empty() != has_binary_form);
  if (!has_binary_form) return;
  compare(message, reader.decode(presence::schema, payload).value());

  payload.pop_back();
  const auto cut = reader.decode(presence::schema, fuzz::fenced{payload}.view());
  ROOMWIRE_REQUIRE(!cut && cut.error().code == errc::truncated);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::input in{fuzz::text_of(data, size)};
  presence::decoder reader;
  if (const auto message = reader.decode(presence::schema, in.rest())) {
    check_forms(*message);
  } else {
    ROOMWIRE_REQUIRE(message.error().offset <= size);
  }

  const std::string_view name = in.until(' ');
  if (const auto value = json::parse(in.rest())) {
    if (const auto message = reader.decode(name, *value)) check_forms(*message);
  }
  return 0;
}
