#pragma once

#include <roomwire/server/participant.hpp>
#include <roomwire/server/plugin.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace roomwire {

/// The part of a `room_service` that deals with the host's check. It keeps each participant's
/// permissions, asks again after a failure or a recheck, and has the client told of refusals. Only
/// `room_service` derives from it.
class room_access : public plugin {
 protected:
  /// Says how a request that was allowed has turned out. `limit_reached` tells the client and the
  /// host that the room is full, and has `on_retry` called after a wait; anything else ends that.
  void note_outcome(connection& client, std::string_view topic, access wants,
                    const result<void>& outcome);

  /// Should make a client's request again, and `note_outcome`: one that found the room full, or a
  /// `watch` that was denied before a recheck. The connection may have no participant.
  virtual void on_retry(connection& /*client*/, std::string_view /*topic*/, access /*wants*/) {}

 private:
  template <class Room, std::derived_from<participant> Participant, class Connection>
  friend class room_service;

  room_access(hub_base& hub, std::string_view service) : plugin{hub, service} {}

  using answer_callback = std::function<void(participant&, bool allowed)>;

  /// One call of `ask`, through all its retries.
  struct access_question {
    connection* client;
    std::string topic;
    access wants;
    std::uint64_t number;
    answer_callback decided;
  };

  [[nodiscard]] virtual participant* participant_of(connection_id id, std::string_view topic) = 0;
  virtual void withdraw_access(participant& who, access what) = 0;
  virtual void drop_if_unused(connection_id id, std::string_view topic) = 0;

  void begin_question(participant& who, access wants, answer_callback decided);
  void put_question(const access_question& asked);
  [[nodiscard]] participant* asker_of(const access_question& asked);
  void take_answer(const access_question& asked, const verdict& answer);
  bool retry_later(const access_question& asked, const verdict& failure);
  void note_answer(participant& who, access wants, const verdict& answer);

  void recheck_participant(participant& who);
  void recheck_access(connection& client, const std::string& topic, access wants);
  void take_recheck(participant& who, access wants, const verdict& answer);

  [[nodiscard]] detail::refusal_table::retry retry_of(connection& client, std::string_view topic,
                                                      access wants);
  void end_refusal(connection& client, std::string_view topic, access wants);

  std::uint64_t questions_ = 0;
};

}  // namespace roomwire

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/server/detail/room_access.ipp>
#endif
