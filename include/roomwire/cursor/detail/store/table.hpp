#pragma once

#include <roomwire/client/entry_table.hpp>
#include <roomwire/cursor/event.hpp>
#include <roomwire/cursor/extended_event.hpp>
#include <roomwire/cursor/interpolator.hpp>
#include <roomwire/cursor/store_entry.hpp>
#include <roomwire/cursor/store_options.hpp>
#include <roomwire/json/detail/assign_compact.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace roomwire::cursor::detail {

/// The merge rules of a cursor store. A cursor shows while it has both a user and a position.
class store_table {
  struct metadata {
    bool has_user = false;
    bool has_position = false;
    bool has_had_data = false;
    /// No message has named it since a catalog left it out, or since the last connection.
    bool is_unconfirmed = false;
    bool is_listed = false;
    time_point moved_at;
  };
  using table = entry_table<store_entry, metadata>;
  using slot = table::slot;

 public:
  store_table(const client_channel& channel, const store_options& chosen)
      : entries{channel, chosen.limits}, keeps_out_of_view_{chosen.keep_out_of_view} {
    if (chosen.smooth) motion.emplace();
  }

  void apply(const event& message, time_point now) {
    switch (message.kind) {
      case event_kind::update:
      case event_kind::bulk: return set_positions(message, now);
      case event_kind::join: return set_user(message.values.front());
      case event_kind::catalog: return set_catalog(message.values);
      case event_kind::remove:
        if (slot* const held = entries.find(message.key)) erase(*held);
        return;
      default: return;
    }
  }

  void apply(const extended_event& message, time_point now) {
    if (message.is_snapshot) entries.for_each([this](slot& held) { erase(held); });
    for (const change& each : message.changes) apply(each, message.time_ms, now);
    // A server sends a new cursor's data along with its join, if it is in view.
    for (const change& each : message.changes) {
      slot* const held = each.kind == change_kind::join ? entries.find(each.key) : nullptr;
      if (held != nullptr && !held->has_had_data) set_out_of_view(*held);
    }
  }

  /// Keys start again with each server, so what the next catalog leaves out must go for good.
  void mark_unconfirmed() {
    entries.for_each([](slot& held) { held.is_unconfirmed = true; });
    if (motion) motion->clear();
  }

  /// The user stays, since a server sends `join` only once.
  void expire_before(time_point oldest) {
    entries.for_each([&](slot& held) {
      if (!held.has_position || held.moved_at >= oldest) return;
      if (!held.has_user) return erase(held);
      held.has_position = false;
      entries.show(held, false);
      if (motion) motion->forget(held->key);
    });
  }

  table entries;
  std::optional<interpolator> motion;

 private:
  static std::string_view text_of(const std::optional<json::text>& data) noexcept {
    return data ? data->str() : std::string_view{};
  }

  void set_positions(const event& message, time_point now) {
    for (const auto& [key, at] : message.positions) {
      set_data({change_kind::move, key, {at.x, at.y}, empty_state}, {}, message.time_ms, now);
    }
    for (const auto& [key, data] : message.values) {
      set_data(change_of(key, data, scratch_), data, std::nullopt, now);
    }
  }

  void apply(const change& made, std::int64_t time_ms, time_point now) {
    if (made.kind == change_kind::join) {
      set_user({made.key, made.value});
    } else if (made.kind != change_kind::remove && made.kind != change_kind::out_of_view) {
      scratch_.clear();
      if (!plain_position_of(made)) write_data(scratch_, made);
      set_data(made, scratch_.empty() ? json::view{} : json::view::unchecked(scratch_), time_ms,
               now);
    } else if (slot* const held = entries.find(made.key)) {
      made.kind == change_kind::remove ? erase(*held) : set_out_of_view(*held);
    }
  }

  static std::optional<position> position_of(const change& made) noexcept {
    return has_position(made.kind) ? narrow(made.at.x, made.at.y) : std::nullopt;
  }

  static std::optional<position> plain_position_of(const change& made) noexcept {
    return made.value.str() == empty_state.str() ? position_of(made) : std::nullopt;
  }

  /// `data` is the whole of it, and is needed only if that is rich.
  void set_data(const change& made, json::view data, std::optional<std::int64_t> time_ms,
                time_point now) {
    slot* const held = find_or_add(made.key);
    if (held == nullptr) return;
    store_entry& kept = **held;
    const std::string_view text = plain_position_of(made) ? std::string_view{} : data.str();
    if (text != text_of(kept.rich_data)) {
      if (!entries.resize(*held, user_size(*held) + text.size())) return erase_if_blank(*held);
      if (text.empty()) {
        kept.rich_data.reset();
      } else {
        roomwire::detail::assign_compact(
            kept.rich_data ? *kept.rich_data : kept.rich_data.emplace(), data);
      }
      entries.mark_changed(*held);
    }
    if (has_state(made.kind) && made.value.str() != kept.state.str()) {
      roomwire::detail::assign_compact(kept.state, made.value);
    }
    const auto exact = has_position(made.kind) ? std::optional{made.at} : std::nullopt;
    const auto shown = made.kind == change_kind::hidden ? visibility::hidden : visibility::visible;
    if (kept.exact != exact || kept.visibility != shown) entries.mark_changed(*held);
    kept.at = position_of(made);
    kept.exact = exact;
    kept.visibility = shown;
    held->has_position = held->has_had_data = true;
    held->is_unconfirmed = false;
    entries.show(*held, held->has_user);
    if (made.kind == change_kind::rest) {
      if (motion) motion->correct(made.key, made.at);
      return;
    }
    kept.time_ms = time_ms;
    held->moved_at = now;
    if (motion && exact && time_ms) {
      motion->add(made.key, *exact, *time_ms, now);
    } else if (motion) {
      motion->forget(made.key);
    }
  }

  void set_out_of_view(slot& held) {
    if (std::exchange(held->visibility, visibility::out_of_view) != visibility::out_of_view) {
      entries.mark_changed(held);
    }
    held.has_position = false;
    entries.show(held, is_shown(held));
    if (motion) motion->forget(held->key);
  }

  [[nodiscard]] bool is_shown(const slot& held) const noexcept {
    const bool is_kept = keeps_out_of_view_ && held->visibility == visibility::out_of_view;
    return held.has_user && (held.has_position || is_kept);
  }

  void set_user(const keyed_value& joined) {
    slot* const held = find_or_add(joined.key);
    if (held == nullptr) return;
    store_entry& kept = **held;
    if (kept.user.str() != joined.value.str()) {
      const std::size_t size = joined.value.str().size() + text_of(kept.rich_data).size();
      if (!entries.resize(*held, size)) return erase_if_blank(*held);
      roomwire::detail::assign_compact(kept.user, joined.value);
      entries.mark_changed(*held);
    }
    held->has_user = true;
    held->is_unconfirmed = false;
    entries.show(*held, is_shown(*held));
  }

  /// A position outlives one catalog that leaves it out, since a large one goes on in `join`s.
  void set_catalog(std::span<const keyed_value> users) {
    for (const keyed_value& each : users) {
      if (slot* const held = entries.find(each.key)) held->is_listed = true;
    }
    entries.for_each([&](slot& held) {
      if (std::exchange(held.is_listed, false)) return;
      if (held.is_unconfirmed || !held.has_position) return erase(held);
      held.has_user = false;
      held.is_unconfirmed = true;
      entries.show(held, false);
    });
    for (const keyed_value& each : users) set_user(each);
  }

  /// One that was erased earlier in the same message has kept its values, which count again.
  slot* find_or_add(std::string_view key) {
    slot* const held = entries.find_or_add(key);
    if (held == nullptr || held->has_user || held->has_position) return held;
    if (entries.resize(*held, user_size(*held) + text_of((*held)->rich_data).size())) return held;
    erase(*held);
    return nullptr;
  }

  static std::size_t user_size(const slot& held) noexcept {
    return held->user.view().is_null() ? 0 : held->user.str().size();
  }

  void erase_if_blank(slot& held) {
    if (!held.has_user && !held.has_position) erase(held);
  }

  void erase(slot& held) {
    if (motion) motion->forget(held->key);
    static_cast<metadata&>(held) = {};
    entries.erase(held);
  }

  bool keeps_out_of_view_;
  std::string scratch_;
};

}  // namespace roomwire::cursor::detail
