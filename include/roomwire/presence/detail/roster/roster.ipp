#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/presence/roster.hpp>

namespace roomwire::presence {

/// Every change to a member goes through here.
template <class Edit>
void roster::edit(detail::member& who, Edit change_it) {
  window_.touch(who);
  const bool was_present = who.is_present();
  const bool was_local = !who.owners.empty();
  if (was_present) text_size_ -= who.key.size() + who.value.size();
  change_it();
  if (was_local == who.owners.empty()) {
    local_size_ = was_local ? local_size_ - 1 : local_size_ + 1;
    ++local_version_;
  }
  if (was_present != who.is_present()) {
    size_ = was_present ? size_ - 1 : size_ + 1;
    ++version_;
  }
  if (who.merge_shares(*options_)) ++local_version_;
  shown_bytes_ -= who.shown_bytes;
  who.shown_bytes = who.is_present() ? detail::footprint(who.shown()) : 0;
  shown_bytes_ += who.shown_bytes;
  if (who.has_transient_field(*options_)) {
    with_transients_.try_emplace(who.ordinal, who.key);
  } else {
    with_transients_.erase(who.ordinal);
  }
  if (who.is_present()) {
    rewrite_value(who);
    text_size_ += who.key.size() + who.value.size();
  } else if (!window_.was_present(who) && who.value.size() > 1024) {
    // No leave will carry its value, and any number of members can come and go in one window.
    who.value.assign("{}").shrink_to_fit();
  }
}

ROOMWIRE_DECL void roster::rewrite_value(detail::member& who) {
  std::string& next = scratch_.value;
  next.clear();
  who.write_value(next, *options_);
  if (next == who.value) return;
  if (detail::fits_storage(who.value.capacity(), next.size())) {
    who.value = next;
  } else {
    std::string{next}.swap(who.value);
  }
  ++version_;
}

ROOMWIRE_DECL result<detail::member*> roster::admit(std::string_view key) {
  detail::member* const known = by_key_.get(key);
  if (known != nullptr && known->is_present()) return known;
  if (size_ >= options_->max_members) return detail::topic_is_full;
  if (known != nullptr) return known;
  ROOMWIRE_CHECK(detail::check_key(key));
  auto& [stored_key, made] = *by_key_.try_emplace(std::string{key}).first;
  made.key = stored_key;
  made.ordinal = ++last_ordinal_;
  by_ordinal_.emplace_hint(by_ordinal_.end(), made.ordinal, &made);
  return &made;
}

ROOMWIRE_DECL stamp roster::next_stamp() noexcept {
  count_ = count_ < max_wire_integer ? count_ + 1 : max_wire_integer;
  return {count_, options_->node};
}

ROOMWIRE_DECL std::string roster::tab_id(std::uint64_t owner) const {
  std::string id;
  detail::write_tab_id(id, *options_, owner);
  return id;
}

ROOMWIRE_DECL result<void> roster::join(std::string_view key, std::uint64_t owner,
                                        json::view identity) {
  ROOMWIRE_CHECK(detail::check_identity(identity, *options_));
  ROOMWIRE_TRY(admitted, admit(key));
  detail::member& who = *admitted;
  edit(who, [&] {
    who.owners.insert(owner);
    if (json::equal(who.shown().identity, identity)) return;
    detail::assign_exact(who.local.identity, identity);
    who.local.written = next_stamp();
    detail::drop_masking_fields(who.local);
    ++local_version_;
  });
  return {};
}

ROOMWIRE_DECL result<void> roster::update(std::string_view key, std::uint64_t owner,
                                          json::view fields) {
  ROOMWIRE_CHECK(detail::read_update(fields, *options_, scratch_.fields));
  return update(key, owner, scratch_.fields);
}

ROOMWIRE_DECL result<void> roster::update(std::string_view key, std::uint64_t owner,
                                          std::span<const field> fields) {
  return write(key, owner, fields, false);
}

ROOMWIRE_DECL result<void> roster::restore(std::string_view key, std::uint64_t owner,
                                           std::span<const field> fields) {
  return write(key, owner, fields, true);
}

ROOMWIRE_DECL result<void> roster::write(std::string_view key, std::uint64_t owner,
                                         std::span<const field> fields, bool keeps_stamps) {
  detail::member* const who = by_key_.get(key);
  if (who == nullptr || !who->owners.contains(owner)) {
    return error{errc::not_member, "not present in the topic"};
  }
  const share& shown = who->shown();
  if (!options_->tab_fields.empty()) {
    ROOMWIRE_TRY(folded, scratch_.tabs.fold(fields, owner, who->local, shown, *options_));
    fields = folded;
  }
  ROOMWIRE_CHECK(detail::check_fields(fields, shown.identity, shown.fields, *options_));
  edit(*who, [&] {
    const stamp now = next_stamp();
    for (const field& each : fields) {
      const field* const old = detail::find_field(who->local.fields, each.name);
      const bool is_earlier = keeps_stamps && each.written.count > 0 && each.written < now;
      if (is_earlier && old != nullptr && old->written > each.written) continue;
      // A transient field is written even if it is equal: its owner may differ, or a
      // client may have lost it.
      if (const auto index = detail::transient_index(*options_, each.name)) {
        who->note(*index).set_by = owner;
      } else if (old != nullptr && json::equal(old->value, each.value)) {
        continue;
      }
      detail::set_field(who->local.fields, each).written = is_earlier ? each.written : now;
      ++local_version_;
    }
  });
  return {};
}

ROOMWIRE_DECL void roster::leave(std::string_view key, std::uint64_t owner) {
  detail::member* const who = by_key_.get(key);
  if (who == nullptr || !who->owners.contains(owner)) return;
  edit(*who, [&] {
    who->owners.erase(owner);
    if (who->owners.empty()) const share freed = std::exchange(who->local, {});
    erase_own_fields(*who, owner);
  });
}

ROOMWIRE_DECL void roster::clear_own_fields(std::string_view key, std::uint64_t owner) {
  detail::member* const who = by_key_.get(key);
  if (who == nullptr || !who->owners.contains(owner)) return;
  edit(*who, [&] { erase_own_fields(*who, owner); });
}

ROOMWIRE_DECL void roster::erase_own_fields(detail::member& who, std::uint64_t owner) {
  local_version_ += std::erase_if(who.local.fields, [&](const field& each) {
    const auto index = detail::transient_index(*options_, each.name);
    return index && who.note(*index).set_by == owner;
  });
  if (options_->tab_fields.empty()) return;
  if (!detail::erase_tabs(who.local, [own = tab_id(owner)](auto& id) { return id == own; })) return;
  ++local_version_;
  if (field* const rest = detail::find_field(who.local.fields, tabs_field)) {
    rest->written = next_stamp();
  }
}

ROOMWIRE_DECL std::optional<json::view> roster::find(std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  if (who == nullptr || !who->is_present()) return std::nullopt;
  return json::view::unchecked(who->value);
}

ROOMWIRE_DECL json::object roster::transient_fields(std::string_view key) const {
  json::object live;
  if (const detail::member* const who = by_key_.get(key)) {
    for (const field& each : who->shown().fields) {
      if (detail::transient_index(*options_, each.name)) live.add(each.name, each.value.view());
    }
  }
  return live;
}

ROOMWIRE_DECL std::vector<field> roster::fields_of(std::string_view key,
                                                   std::uint64_t owner) const {
  std::vector<field> all;
  const share* const held = local_share(key);
  if (held == nullptr) return all;
  for (const field& each : held->fields) {
    if (detail::is_tabs(*options_, each.name)) {
      for (const auto& [name, value] : each.value.view()[tab_id(owner)].members()) {
        detail::set_field(all, {*name.as_string(), value});
      }
    } else if (!detail::transient_index(*options_, each.name) &&
               !detail::is_tab_field(*options_, each.name)) {
      all.push_back(each);
    }
  }
  return all;
}

ROOMWIRE_DECL std::size_t roster::owner_count(std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  return who == nullptr ? 0 : who->owners.size();
}

ROOMWIRE_DECL std::size_t roster::footprint(std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  if (who == nullptr || !who->is_present()) return 0;
  std::size_t bytes = detail::member_overhead + (3 * key.size()) + detail::footprint(who->local);
  bytes += detail::spare_storage(who->value.capacity(), who->value.size());
  // Another node's share is stored again, merged.
  for (const auto& [node, theirs] : who->remote) bytes += 3 * detail::footprint(theirs) / 2;
  return bytes;
}

ROOMWIRE_DECL std::size_t roster::footprint_after(std::string_view key, json::view identity) const {
  const std::size_t now = footprint(key);
  const std::size_t added = 2 * identity.str().size();
  if (now == 0) return detail::member_overhead + (3 * key.size()) + added;
  return now + added - (2 * by_key_.get(key)->local.identity.str().size());
}

ROOMWIRE_DECL std::size_t roster::footprint_after(std::string_view key,
                                                  std::span<const field> fields) const {
  const share* const held = local_share(key);
  if (held == nullptr) return footprint(key);
  return footprint(key) - detail::footprint(held->fields) + detail::footprint(held->fields, fields);
}

ROOMWIRE_DECL bool roster::has_changed_membership(std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  return who != nullptr && window_.changes_membership(*who);
}

ROOMWIRE_DECL bool roster::release_changes() {
  // A busy room will need the same buffers in its next window. An update passes through up to six,
  // each of which may have doubled, and a footprint counts text twice.
  const std::size_t when_idle = 1024 * (size_ + 2);
  const std::size_t allowed = when_idle + (window_.had_updates() ? 6 * shown_bytes_ : 0);
  if (scratch_.storage() > allowed) const scratch freed = std::exchange(scratch_, {});
  window_.release(size_, allowed - (std::min)(allowed, scratch_.storage()));
  return allowed > when_idle && scratch_.storage() + window_.storage() > when_idle;
}

ROOMWIRE_DECL std::span<const change> roster::take_changes() {
  return window_.close(*options_, [this](const detail::member& gone) {
    by_ordinal_.erase(gone.ordinal);
    by_key_.remove(gone.key);
  });
}

ROOMWIRE_DECL const share* roster::local_share(std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  return who == nullptr || who->owners.empty() ? nullptr : &who->local;
}

ROOMWIRE_DECL const share* roster::remote_share(std::uint64_t node, std::string_view key) const {
  const detail::member* const who = by_key_.get(key);
  if (who == nullptr) return nullptr;
  const auto found = who->remote.find(node);
  return found == who->remote.end() ? nullptr : &found->second;
}

ROOMWIRE_DECL result<void> roster::apply(std::uint64_t node, std::string_view key,
                                         const share& theirs) {
  if (node == options_->node) return error{errc::invalid_option, "node is this roster's own"};
  ROOMWIRE_CHECK(detail::check_share(theirs, *options_));
  ROOMWIRE_TRY(who, admit(key));
  stamp_after(theirs.written.count);
  for (const field& each : theirs.fields) stamp_after(each.written.count);
  edit(*who, [&] { who->remote[node] = theirs; });
  return {};
}

ROOMWIRE_DECL void roster::withdraw(std::uint64_t node, std::string_view key) {
  detail::member* const who = by_key_.get(key);
  if (who != nullptr && who->remote.contains(node)) edit(*who, [&] { who->remote.erase(node); });
}

}  // namespace roomwire::presence
