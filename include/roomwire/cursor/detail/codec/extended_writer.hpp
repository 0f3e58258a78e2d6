#pragma once

#include <roomwire/base/byte_writer.hpp>
#include <roomwire/base/detail/big_endian.hpp>
#include <roomwire/base/varint.hpp>
#include <roomwire/cursor/detail/codec/extended_codes.hpp>
#include <roomwire/cursor/detail/codec/step.hpp>
#include <roomwire/cursor/extended_event.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Every payload of the extended wire is written here, for the encoder and the service alike.
namespace roomwire::cursor::detail {

/// The op and the stamp, which differ between connections that share the entries.
class extended_head {
 public:
  extended_head(extended_op op, std::uint64_t elapsed) noexcept
      : bytes_{static_cast<char>(op)}, size_{1 + varint_size(elapsed)} {
    roomwire::detail::put_varint(&bytes_[1], elapsed);
  }

  [[nodiscard]] std::string_view view() const noexcept { return {bytes_.data(), size_}; }

 private:
  std::array<char, 1 + max_varint_size> bytes_;
  std::size_t size_;
};

/// A `move` entry, encoded once for any number of payloads.
struct alignas(8) encoded_move {
  /// Higher ids have longer entries than this holds.
  static constexpr std::uint32_t id_limit = 1U << 21U;

  encoded_move() = default;
  encoded_move(std::uint32_t id, step by) noexcept
      : size{static_cast<std::uint8_t>(varint_size(id) + step::size)} {
    roomwire::detail::put_u32(roomwire::detail::put_varint(bytes.data(), id), by.word);
  }

  std::array<char, 7> bytes{};
  /// Zero for no entry.
  std::uint8_t size = 0;
};

/// Appends entries.
class entry_writer {
 public:
  explicit entry_writer(std::string& out) noexcept : out_{out} {}

  void move(std::uint32_t id, step by) {
    std::array<char, max_varint_size + step::size> entry{};
    const char* const end =
        roomwire::detail::put_u32(roomwire::detail::put_varint(entry.data(), id), by.word);
    out_.bytes({entry.data(), end});
  }

  /// Any kind but `move` and `join`. Only `position` and `rest` use `at`.
  void other(std::uint32_t id, change_kind kind, point at = {}) {
    start(id, code_of(kind));
    if (has_position(kind)) out_.f64(at.x).f64(at.y);
  }

  void state(std::uint32_t id, json::view value) { start(id, entry_code::state).str(value.str()); }

  void join(std::uint32_t id, std::string_view key, json::view user) {
    start(id, entry_code::join).str(key).str(user.str());
  }

 private:
  byte_writer& start(std::uint32_t id, entry_code code) {
    return out_.varint(id).u8(static_cast<std::uint8_t>(code));
  }

  byte_writer out_;
};

}  // namespace roomwire::cursor::detail
