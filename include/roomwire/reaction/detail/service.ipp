#pragma once

#include <roomwire/base/detail/linkage.hpp>
#include <roomwire/reaction/detail/core.hpp>
#include <roomwire/reaction/service.hpp>

namespace roomwire::reaction {

ROOMWIRE_DECL service::service(options chosen, hub_base& host,
                               std::function<json::text(connection_id)> select)
    : plugin{host} {
  validate(chosen).value();
  core_ = std::make_unique<detail::core>(host, std::move(chosen), std::move(select));
}

ROOMWIRE_DECL service::~service() = default;

ROOMWIRE_DECL result<void> service::set_default_room(connection_id id, std::string_view topic) {
  return in_turn([this, id](std::string_view name) { return core_->set_default_room(id, name); },
                 topic);
}

ROOMWIRE_DECL result<void> service::deliver(std::string_view topic, const event& sent) {
  ROOMWIRE_CHECK(detail::check_sendable(sent));
  const auto work = [this](std::string_view room, std::string_view name, json::view data,
                           json::view id, json::view from) {
    return core_->deliver(room, {name, data, id, from});
  };
  return in_turn(work, topic, sent.name, sent.data, sent.id, sent.from);
}

ROOMWIRE_DECL void service::add_observer(observer& added) { core_->observers.add(added); }

ROOMWIRE_DECL void service::remove_observer(observer& removed) noexcept {
  core_->observers.remove(removed);
}

ROOMWIRE_DECL const service_stats& service::stats() const noexcept { return core_->stats(); }

}  // namespace roomwire::reaction
