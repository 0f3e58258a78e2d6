#include "frames/explainer.hpp"

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/json/build.hpp>
#include <roomwire/presence/decoder.hpp>
#include <roomwire/wire/frame.hpp>

#include <span>
#include <utility>

#include "frames/members.hpp"

// The library's decoders say whether bytes are good. The walks here only find where fields end.
namespace roomwire::tool {
namespace {

std::string spell(double number) {
  return std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(-0.0)
             ? "-0"
             : std::string{json::to_text(number).str()};
}

/// Reads primitives, and notes a field for each.
class labeller {
 public:
  explicit labeller(std::string_view bytes) noexcept : bytes_{bytes}, in_{bytes} {}

  /// Adds to the value of the field just read.
  void remark(const std::string& words) { fields_.back().value += " (" + words + ")"; }

  result<std::uint8_t> u8(std::string name) {
    ROOMWIRE_TRY(value, in_.u8());
    note(std::move(name), std::to_string(value));
    return value;
  }

  result<std::uint64_t> varint(std::string name) {
    const std::size_t start = in_.offset();
    ROOMWIRE_TRY(value, in_.varint());
    note(std::move(name), std::to_string(value));
    if (in_.offset() - start > varint_size(value)) {
      remark("padded");
      fields_.back().is_waste = true;
    }
    return value;
  }

  result<void> f32(std::string name) {
    ROOMWIRE_TRY(value, in_.f32());
    const std::string text = spell(value);
    note(std::move(name), text == "null" ? "not finite" : text);
    return {};
  }

  result<std::string_view> str(const std::string& name, bool holds_json = false) {
    ROOMWIRE_TRY(size, varint(name + " length"));
    ROOMWIRE_TRY(text, in_.bytes(size));
    const bool printable =
        holds_json && json::parse(text) && text.find_first_of("\r\n") == std::string_view::npos;
    if (size > 0) note(name, printable ? std::string{text} : json_string(text));
    return text;
  }

  /// The next `width` bits as digits, which join the field that `end_bits` ends.
  result<std::string> bits(std::size_t width) {
    if (width > (bytes_.size() * 8) - bit_) return error{errc::truncated};
    std::string digits;
    for (; digits.size() < width; ++bit_) {
      digits += (detail::to_byte(bytes_[bit_ / 8]) >> (7 - (bit_ % 8)) & 1) != 0 ? '1' : '0';
    }
    return digits;
  }

  void end_bits(std::string name, std::string value, bool is_waste = false) {
    fields_.push_back({labelled(), bit_, std::move(name), std::move(value), is_waste});
  }

  void pad() {
    if (bit_ % 8 == 0) return;
    const std::string digits = *bits(8 - (bit_ % 8));
    end_bits("padding", digits, digits.find('1') != std::string::npos);
  }

  /// Gives whatever is left one label.
  std::vector<field> finish(std::string name, bool is_waste) {
    bit_ = bytes_.size() * 8;
    if (labelled() < bit_) end_bits(std::move(name), "", is_waste);
    return std::move(fields_);
  }

 private:
  [[nodiscard]] std::size_t labelled() const noexcept {
    return fields_.empty() ? 0 : fields_.back().end_bit;
  }

  void note(std::string name, std::string value) {
    bit_ = in_.offset() * 8;
    end_bits(std::move(name), std::move(value));
  }

  std::string_view bytes_;
  byte_reader in_;
  std::size_t bit_ = 0;
  std::vector<field> fields_;
};

result<void> walk_header(labeller& in) {
  ROOMWIRE_TRY(tag, in.u8("frame tag"));
  if (tag != frame_tag) return error{errc::wrong_shape};
  ROOMWIRE_CHECK(in.u8("schema"));
  ROOMWIRE_CHECK(in.varint("topic id"));
  ROOMWIRE_TRY(seq, in.varint("seq"));
  if (seq == 0) in.remark("none");
  return {};
}

result<void> walk_roster(labeller& in, const std::string& what) {
  ROOMWIRE_TRY(count, in.varint(what + " count"));
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::string entry = what + " " + std::to_string(i);
    ROOMWIRE_CHECK(in.str(entry + " key"));
    ROOMWIRE_CHECK(in.str(entry + " value", true));
  }
  return {};
}

result<void> walk_presence(labeller& in) {
  ROOMWIRE_TRY(first, in.u8("op"));
  const presence::event_kind kind{first};
  if (kind < presence::event_kind::state || kind > presence::event_kind::heartbeat)
    return error{errc::unknown_op};
  in.remark(std::string{event_name(kind)});
  if (kind != presence::event_kind::diff) return walk_roster(in, "member");
  ROOMWIRE_CHECK(walk_roster(in, "join"));
  return walk_roster(in, "leave");
}

class cursor_walk {
 public:
  /// `decoded` is null for a payload that was refused.
  cursor_walk(labeller& in, explainer::memory& known, cursor::schema form,
              const cursor::event* decoded) noexcept
      : in_{in}, known_{known}, form_{form}, decoded_{decoded} {}

  result<void> walk() {
    using cursor::event_kind;
    ROOMWIRE_TRY(first, in_.u8("op"));
    const event_kind kind{first};
    if (kind < event_kind::update || kind > event_kind::catalog) return error{errc::unknown_op};
    in_.remark(std::string{event_name(kind)});
    const bool moves = kind <= event_kind::bulk;
    if (moves && form_ >= cursor::schema::stamped) {
      ROOMWIRE_CHECK(in_.varint("stamp"));
      if (decoded_ != nullptr) in_.remark("t = " + std::to_string(decoded_->time_ms.value_or(0)));
    }
    is_list_ = kind == event_kind::bulk || kind == event_kind::catalog;
    ROOMWIRE_TRY(count, is_list_ ? in_.varint("count") : 1);

    const bool packed = moves && form_ == cursor::schema::packed;
    std::vector<std::string> keys;
    for (std::size_t i = 0; i < count; ++i) {
      ROOMWIRE_TRY(key, read_key(label(i, "key")));
      if (packed) {
        keys.push_back(std::move(key));
      } else if (moves) {
        ROOMWIRE_CHECK(in_.f32(label(i, "x")));
        ROOMWIRE_CHECK(in_.f32(label(i, "y")));
      } else if (kind == event_kind::remove) {
        removed_ = std::move(key);
      } else {
        ROOMWIRE_CHECK(in_.str(label(i, "user"), true));
      }
    }
    return read_bit_block(keys);
  }

  void commit() {
    for (auto& [id, key] : learned_.keys) known_.keys[id] = std::move(key);
    for (const auto& [key, widths] : learned_.windows) known_.windows[key] = widths;
    if (removed_) known_.windows.erase(*removed_);
  }

 private:
  [[nodiscard]] std::string label(std::size_t entry, const std::string& part) const {
    return is_list_ ? "entry " + std::to_string(entry) + " " + part : part;
  }

  result<std::string> read_text(const std::string& name) {
    ROOMWIRE_TRY(key, in_.str(name));
    return std::string{key};
  }

  result<std::string> read_key(const std::string& name) {
    if (form_ == cursor::schema::full_keys) return read_text(name);
    ROOMWIRE_TRY(tag, in_.varint(name + " tag"));
    if (tag == cursor::detail::inline_tag) {
      in_.remark("inline");
      return read_text(name);
    }
    if (tag == cursor::detail::bind_tag) {
      in_.remark("bind");
      ROOMWIRE_TRY(id, in_.varint(name + " id"));
      ROOMWIRE_TRY(key, read_text(name));
      return learned_.keys[id] = key;
    }
    const std::uint64_t id = tag - cursor::detail::first_id_tag;
    for (const explainer::memory* table : {&learned_, &known_}) {
      if (const auto bound = table->keys.find(id); bound != table->keys.end()) {
        in_.remark("id " + std::to_string(id) + ", " + json_string(bound->second));
        return bound->second;
      }
    }
    in_.remark("id " + std::to_string(id) + ", unbound");
    return error{errc::unbound_id};
  }

  result<void> read_bit_block(std::span<const std::string> keys) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto old = known_.windows.find(keys[i]);
      if (old != known_.windows.end()) learned_.windows.insert(*old);
      const auto [tracks, is_first] = learned_.windows.try_emplace(keys[i]);
      for (const std::size_t axis : {0U, 1U}) {
        ROOMWIRE_TRY(code, is_first ? read_first() : read_code(tracks->second[axis]));
        if (decoded_ != nullptr) {
          const cursor::position at = decoded_->positions[i].at;
          code = spell(axis == 0 ? at.x : at.y) + " (" + code + ")";
        }
        in_.end_bits(label(i, axis == 0 ? "x" : "y"), code);
      }
    }
    in_.pad();
    return {};
  }

  result<std::string> read_first() {
    ROOMWIRE_CHECK(in_.bits(64));
    return std::string{"first value, binary64"};
  }

  result<std::string> read_code(std::size_t& window_width) {
    static const std::map<std::string, std::size_t> change_widths{
        {"010", 7}, {"0110", 9}, {"01110", 12}, {"01111", 32}};
    std::string prefix;
    while (!change_widths.contains(prefix) && prefix != "110" && prefix != "111") {
      ROOMWIRE_TRY(bit, in_.bits(1));
      prefix += bit;
      if (prefix == "00") return prefix + ": same step";
      if (prefix == "10") return prefix + ": same value";
    }
    if (prefix[0] == '0') {
      ROOMWIRE_TRY(digits, in_.bits(change_widths.at(prefix)));
      const long long sign = digits[0] == '1' ? 1LL << digits.size() : 0;
      return prefix + " " + digits + ": step changes by " +
             std::to_string(std::stoll(digits, nullptr, 2) - sign);
    }
    std::string meaning = ": XOR in the same window";
    if (prefix == "111") {
      ROOMWIRE_TRY(skip, in_.bits(6));
      ROOMWIRE_TRY(width, in_.bits(6));
      window_width = std::stoul(width, nullptr, 2) + 1;
      prefix += " " + skip + " " + width;
      meaning = ": XOR in a new window, skip " + std::to_string(std::stoul(skip, nullptr, 2)) +
                ", width " + std::to_string(window_width);
    }
    if (window_width == 0) return error{errc::out_of_range};
    ROOMWIRE_TRY(slice, in_.bits(window_width));
    return prefix + " " + slice + meaning;
  }

  labeller& in_;
  explainer::memory& known_;
  cursor::schema form_;
  const cursor::event* decoded_;
  explainer::memory learned_;
  std::optional<std::string> removed_;
  bool is_list_ = false;
};

template <class T>
std::optional<error> refusal_of(const result<T>& read) {
  return read ? std::nullopt : std::optional{read.error()};
}

explanation finish(labeller& in, bool walked, std::optional<error> refusal) {
  return {in.finish(walked ? "trailing bytes" : "not read", walked), refusal};
}

}  // namespace

explanation explain_frame(std::string_view bytes) {
  labeller in{bytes};
  const bool walked{walk_header(in)};
  return {in.finish(walked ? "payload" : "not read", false), refusal_of(decode_frame(bytes))};
}

explanation explainer::explain(codec which, std::uint8_t schema, std::string_view payload) {
  labeller in{payload};
  if (which == codec::presence) {
    const bool walked = schema == presence::schema && walk_presence(in);
    return finish(in, walked, refusal_of(presence::decoder{}.decode(schema, payload)));
  }
  const auto decoded = decoder_.decode(schema, payload);
  cursor_walk reading{in, memory_, cursor::schema{schema}, decoded ? &*decoded : nullptr};
  const bool walked = (decoded || decoded.error().code != errc::unknown_schema) && reading.walk();
  if (decoded) reading.commit();
  return finish(in, walked, refusal_of(decoded));
}

}  // namespace roomwire::tool
