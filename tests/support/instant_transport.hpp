#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace support {

/// All but `send` of a transport that never queues, and ignores a close.
struct instant_transport {
  [[nodiscard]] static std::size_t buffered_amount() noexcept { return 0; }
  static void close(std::uint16_t /*code*/, std::string_view /*reason*/) noexcept {}
};

}  // namespace support
