#pragma once

#include <roomwire/base/byte_reader.hpp>
#include <roomwire/base/result.hpp>
#include <roomwire/json/view.hpp>

#include <cstddef>

// Fields that the payloads of several codecs have in common.
namespace roomwire::detail {

/// A count of entries that take at least `entry_size` bytes each. It is refused unless those bytes
/// are there, so it may size an allocation.
inline result<std::size_t> read_count(byte_reader& in, std::size_t entry_size) noexcept {
  const std::size_t start = in.offset();
  ROOMWIRE_TRY(count, in.varint());
  if (count > in.rest().size() / entry_size) {
    return error{errc::truncated, "input is too short for its count of entries", start};
  }
  return static_cast<std::size_t>(count);
}

/// A string that holds one JSON value. The scanner checks the UTF-8 as it goes.
inline result<json::view> read_json(byte_reader& in) {
  ROOMWIRE_TRY(size, in.varint());
  const std::size_t start = in.offset();
  ROOMWIRE_TRY(text, in.bytes(size));
  const auto value = json::parse(text);
  if (value) return value;
  error cause = value.error().shifted(start);
  // The field is all there, so more input would not mend it.
  if (cause.code == errc::truncated) cause.code = errc::invalid_json;
  return cause;
}

}  // namespace roomwire::detail
