#pragma once

#include <roomwire/server/connection.hpp>
#include <roomwire/server/topic.hpp>

#include <cstdint>
#include <string_view>

namespace roomwire {

/// What the host's check has said to one question.
enum class permission : std::uint8_t { unasked, pending, granted, denied };

/// One connection in one topic of a `room_service`, which fills in and owns these members. A
/// service derives from it to add its own.
struct participant {
  /// @{
  /// Both are valid for as long as the participant.
  connection* client = nullptr;
  std::string_view topic;
  /// @}
  /// Null unless it is subscribed to the service's channel of the topic.
  subscription* channel = nullptr;
  /// @{
  /// `room_service::ask` sets these. A service may too, as when a denial is to be asked again; an
  /// answer that finds one no longer `pending` is ignored. A check that fails stays `pending`.
  permission may_watch = permission::unasked;
  permission may_write = permission::unasked;
  /// @}
  /// @{
  /// Whether the check has allowed it, and no recheck has taken that back.
  bool has_passed_watch = false;
  bool has_passed_write = false;
  /// @}
  /// @{
  /// Number the latest checks, so that the answer to an earlier one is ignored. They are not for
  /// users, and may change.
  std::uint64_t watch_question = 0;
  std::uint64_t write_question = 0;
  /// @}
};

}  // namespace roomwire
