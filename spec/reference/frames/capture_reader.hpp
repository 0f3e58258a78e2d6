#pragma once

#include <roomwire/cursor/codec.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/codec.hpp>
#include <roomwire/wire/frame.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "frames/explainer.hpp"
#include "frames/extended_lines.hpp"
#include "frames/members.hpp"

namespace roomwire::tool {

/// Turns the messages of one connection into JSON lines. It throws `bad_input` for one that it
/// refuses, and can go on with the next.
class capture_reader {
 public:
  /// `assumed` is the codec of topic ids that no `wire-id` has announced.
  explicit capture_reader(std::optional<codec> assumed) noexcept : assumed_{assumed} {}

  void note_text(json::view message) {
    const auto id = message["id"].as_unsigned();
    const auto topic = message["topic"].as_string();
    if (message["type"].is("wire-id") && id && topic) topics_[*id] = *topic;
  }

  /// For a new connection.
  void reset() { *this = capture_reader{assumed_}; }

  /// Nothing for a topic that is neither cursors nor presence.
  [[nodiscard]] std::optional<codec> codec_for(const frame& parts) const {
    const auto topic = topics_.find(parts.topic_id);
    if (topic != topics_.end()) return codec_of(topic->second);
    if (assumed_) return assumed_;
    if (parts.schema != presence::schema) return codec::cursor;
    // Both codecs have a schema 1, but hardly any payload is exactly right in both.
    const int as_cursor = fit(codec::cursor, parts);
    const int as_presence = fit(codec::presence, parts);
    if (as_cursor != as_presence) return as_cursor > as_presence ? codec::cursor : codec::presence;
    throw bad_input{"no wire-id line names topic id " + std::to_string(parts.topic_id) + ", and " +
                    (as_cursor > 0 ? "both codecs read the payload" : neither(parts)) +
                    "; choose with --codec cursor or --codec presence"};
  }

  json::object read(const frame& parts, std::size_t header_size) {
    json::object line;
    const auto topic = topics_.find(parts.topic_id);
    if (topic != topics_.end()) line.add("topic", topic->second);
    if (const auto which = codec_for(parts); !which) {
      line.add("payload", to_hex(parts.payload));
    } else if (which == codec::cursor && parts.schema == extended_schema) {
      add_extended(line, parts, header_size);
    } else if (which == codec::cursor) {
      add_event(line, accepted(cursors_.decode(parts.schema, parts.payload), header_size));
    } else {
      add_event(line, accepted(presence_.decode(parts.schema, parts.payload), header_size));
    }
    if (parts.seq != 0) line.add("seq", parts.seq);
    return line.add("schema", parts.schema).add("topicId", parts.topic_id);
  }

  template <class T>
  static T accepted(const result<T>& read, std::size_t header_size = 0) {
    if (read) return *read;
    const error cause = read.error();
    if (cause.code == errc::unknown_schema) throw bad_input{cause.message};
    std::string hint;
    if (cause.code == errc::unbound_id) hint = "; give the connection's frames from its start";
    if (cause.code == errc::truncated) hint = "; give each message whole, on one line";
    throw bad_input{cause.message + (" at byte " + std::to_string(cause.offset + header_size)) +
                    hint};
  }

  /// JSON may be spaced with line breaks, which cannot be inside its strings.
  static json::view on_one_line(std::string& data) {
    std::erase_if(data, [](char c) { return c == '\n' || c == '\r'; });
    return json::view::unchecked(data);
  }

 private:
  /// 0 if the codec refuses the payload, 1 if it takes it, and 2 if an encoder could have made it.
  static int fit(codec which, const frame& parts) {
    const explanation read = explainer{}.explain(which, parts.schema, parts.payload);
    if (read.refusal) return 0;
    return read.waste() != nullptr ? 1 : 2;
  }

  static std::string neither(const frame& parts) {
    const auto why = [&parts](codec which) {
      return std::string{name_of(which)} + ": " +
             explainer{}.explain(which, parts.schema, parts.payload).refusal->message;
    };
    return "neither codec reads the payload (" + why(codec::cursor) + "; " + why(codec::presence) +
           ")";
  }

  void add_extended(json::object& line, const frame& parts, std::size_t header_size) {
    cursor::extended_decoder& decoder = extended_[parts.topic_id];
    const cursor::extended_event message = accepted(decoder.decode(parts.payload), header_size);
    if (!decoder.has_snapshot()) {
      throw bad_input{
          "changes with no snapshot before them; give the connection's frames from its start"};
    }
    std::string data{changes_as_json(message, coordinate, std::identity{}).str()};
    line.add("event", name_of(message)).add("data", on_one_line(data)).add("t", message.time_ms);
  }

  static void add_event(json::object& line, const cursor::event& message) {
    std::string data;
    json::array moves;
    for (const auto& [key, at] : message.positions) {
      const auto point = json::object{}.add("x", coordinate(at.x)).add("y", coordinate(at.y));
      const auto move = json::object{}.add("key", key).add("data", point);
      moves.add(move);
      if (message.kind == cursor::event_kind::update) data = move.str();
    }
    if (message.kind == cursor::event_kind::bulk) data = moves.str();
    if (data.empty()) write_json(data, message);
    line.add("event", event_name(message.kind)).add("data", on_one_line(data));
    if (message.time_ms) line.add("t", *message.time_ms);
  }

  static void add_event(json::object& line, const presence::event& message) {
    std::string data;
    write_json(data, message);
    line.add("event", event_name(message.kind)).add("data", on_one_line(data));
  }

  std::optional<codec> assumed_;
  std::map<std::uint64_t, std::string> topics_;
  cursor::decoder cursors_;
  /// By topic id.
  std::map<std::uint64_t, cursor::extended_decoder> extended_;
  presence::decoder presence_;
};

}  // namespace roomwire::tool
