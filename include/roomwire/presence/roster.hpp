#pragma once

#include <roomwire/base/detail/string_map.hpp>
#include <roomwire/base/result.hpp>
#include <roomwire/base/seed.hpp>
#include <roomwire/presence/change.hpp>
#include <roomwire/presence/detail/roster/member.hpp>
#include <roomwire/presence/detail/roster/tab_folder.hpp>
#include <roomwire/presence/detail/roster/window.hpp>
#include <roomwire/presence/format.hpp>
#include <roomwire/presence/key.hpp>
#include <roomwire/presence/options.hpp>
#include <roomwire/presence/share.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roomwire::presence {

/// Who is in one topic, and what has changed since that was last asked. It needs no hub or clock.
///
/// A member stays while an owner holds it: a local one, such as a tab, under any number that the
/// caller likes, or another node. The latest write of the identity or of a field wins. A transient
/// field goes with the owner that last wrote it, and each owner has tab fields of its own. A call
/// that fails changes nothing.
///
///     presence::roster room{seed{std::random_device{}}};
///     room.join("ann", tab, json::literal(R"({"id":"ann"})")).value();
///     for (const presence::change& each : room.take_changes()) tell_everyone(each);
class roster {
 public:
  /// Throws `failure` for options that `validate` refuses.
  explicit roster(const seed& key, const options& chosen = {})
      : roster{key, std::make_shared<const options>(chosen)} {}

  /// The same, for many rosters with one set of options, which is not null.
  roster(const seed& key, std::shared_ptr<const options> chosen)
      : options_{std::move(chosen)}, by_key_{key} {
    validate(*options_).value();
  }

  /// @{
  /// The one moved from may only be assigned or destroyed.
  roster(roster&&) = default;
  roster& operator=(roster&&) = default;
  /// @}
  ~roster() = default;

  /// Adds an owner to the member `key`, as from `key_of`, and makes `identity` its identity.
  result<void> join(std::string_view key, std::uint64_t owner, json::view identity);

  /// Sets the fields in a JSON object, for an owner of the member. All are set, or none.
  result<void> update(std::string_view key, std::uint64_t owner, json::view fields);

  /// The same, for fields that have distinct names. Their stamps are ignored.
  result<void> update(std::string_view key, std::uint64_t owner, std::span<const field> fields);

  /// Removes an owner, if the member has it.
  void leave(std::string_view key, std::uint64_t owner);

  // Reading. Views last until that member's value changes or it leaves.

  /// How many members are present, other nodes' included.
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// The member's identity and durable fields, valid until its value changes or it leaves.
  [[nodiscard]] std::optional<json::view> find(std::string_view key) const;

  /// Calls `visit(ordinal, entry)` for each member from ordinal `first` on, in the order of
  /// joining, until it returns false. Ordinals rise from 1, and a member keeps its own.
  template <class Visit>
  void walk(std::uint64_t first, Visit visit) const {
    for (auto at = by_ordinal_.lower_bound(first); at != by_ordinal_.end(); ++at) {
      const detail::member& who = *at->second;
      if (!who.is_present()) continue;
      if (!visit(who.ordinal, entry{who.key, json::view::unchecked(who.value)})) return;
    }
  }

  /// The member's transient fields.
  [[nodiscard]] json::object transient_fields(std::string_view key) const;

  /// How many local owners the member has.
  [[nodiscard]] std::size_t owner_count(std::string_view key) const;

  /// Rises whenever `walk` would give something else.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

  // The diff window.

  /// Whether any member has been touched since `take_changes`.
  [[nodiscard]] bool is_touched() const noexcept { return window_.is_open(); }

  /// The net changes since the last call, in first-touch order, valid until the next call that is
  /// not const. Its time does not depend on the size of the roster.
  std::span<const change> take_changes();

  /// Call when clients are sent whole values, as in a `state` or `heartbeat`. Those wipe transient
  /// fields, so one that is set again counts as changed.
  void note_reading() noexcept { window_.note_reading(); }

  // Several nodes.

  /// What this node holds of a member, to pass to the others; null if it has no local owner.
  [[nodiscard]] const share* local_share(std::string_view key) const;

  /// How many members have a local owner.
  [[nodiscard]] std::size_t local_size() const noexcept { return local_size_; }

  /// Rises whenever a call changes a `local_share`, as `apply` can too.
  [[nodiscard]] std::uint64_t local_version() const noexcept { return local_version_; }

  /// Replaces what another node holds of a member.
  result<void> apply(std::uint64_t node, std::string_view key, const share& theirs);

  /// Ends that node's hold on a member, if it has one.
  void withdraw(std::uint64_t node, std::string_view key);

  /// Makes later writes count above `count`. Given the time of day, a write also beats earlier ones
  /// that this node has not heard of yet. Nodes agree with or without it.
  void stamp_after(std::uint64_t count) noexcept { count_ = (std::max)(count_, count); }

  /// @cond
  // For the presence service: these are not for users, and may change.

  /// As `update`, but a field whose stamp has a count was written then, so a later write stands.
  result<void> restore(std::string_view key, std::uint64_t owner, std::span<const field> fields);

  /// Removes the transient and tab fields that would go with the owner, who stays.
  void clear_own_fields(std::string_view key, std::uint64_t owner);

  /// As `walk`, for the members that have transient fields, with those as the entry's value. Each
  /// entry lasts for its call.
  template <class Visit>
  void walk_transient(std::uint64_t first, Visit visit) const {
    for (auto at = with_transients_.lower_bound(first); at != with_transients_.end(); ++at) {
      if (!visit(at->first, entry{at->second, transient_fields(at->second)})) return;
    }
  }

  /// The member's durable fields and this owner's tab fields, as `restore` takes them.
  [[nodiscard]] std::vector<field> fields_of(std::string_view key, std::uint64_t owner) const;

  /// The size of all the keys and values that `walk` gives.
  [[nodiscard]] std::size_t text_size() const noexcept { return text_size_; }

  /// About how much memory the member takes; 0 if it is absent.
  [[nodiscard]] std::size_t footprint(std::string_view key) const;

  /// The same, as it would be after a `join` or an `update`.
  [[nodiscard]] std::size_t footprint_after(std::string_view key, json::view identity) const;
  [[nodiscard]] std::size_t footprint_after(std::string_view key,
                                            std::span<const field> fields) const;

  /// As `take_changes`, but only those that merge fields. Members that have joined, left or been
  /// replaced stay touched, so that a crowd can be announced later and together.
  std::span<const change> take_updates() { return window_.close_updates(*options_); }

  /// Whether the member has joined, left or been replaced since `take_changes`.
  [[nodiscard]] bool has_changed_membership(std::string_view key) const;

  /// Call when done with the changes just taken, to free the memory that large ones view. True if
  /// it keeps more than about 1 KiB for each member, for further updates. It frees that after a
  /// window that had none.
  bool release_changes();

  /// What was last applied for another node; null if that node does not hold the member.
  [[nodiscard]] const share* remote_share(std::uint64_t node, std::string_view key) const;
  /// @endcond

 private:
  struct scratch {
    [[nodiscard]] std::size_t storage() const noexcept {
      return fields.storage() + tabs.storage() + value.capacity();
    }

    detail::field_buffer fields;
    detail::tab_folder tabs;
    std::string value;
  };

  result<detail::member*> admit(std::string_view key);
  stamp next_stamp() noexcept;
  [[nodiscard]] std::string tab_id(std::uint64_t owner) const;

  result<void> write(std::string_view key, std::uint64_t owner, std::span<const field> fields,
                     bool keeps_stamps);

  void erase_own_fields(detail::member& who, std::uint64_t owner);
  void rewrite_value(detail::member& who);

  template <class Edit>
  void edit(detail::member& who, Edit change_it);

  std::shared_ptr<const options> options_;
  /// Both also hold those who have left in this window.
  roomwire::detail::string_map<detail::member> by_key_;
  std::map<std::uint64_t, detail::member*> by_ordinal_;
  std::map<std::uint64_t, std::string_view> with_transients_;
  detail::window window_;
  std::size_t text_size_ = 0;
  std::size_t shown_bytes_ = 0;
  std::size_t size_ = 0;
  std::size_t local_size_ = 0;
  std::uint64_t last_ordinal_ = 0;
  std::uint64_t version_ = 0;
  std::uint64_t local_version_ = 0;
  std::uint64_t count_ = 0;
  scratch scratch_;
};

}  // namespace roomwire::presence

#ifndef ROOMWIRE_SEPARATE_COMPILATION
#include <roomwire/presence/detail/roster/roster.ipp>
#endif
