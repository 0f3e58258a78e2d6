#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>

#include "simulation/crowd.hpp"

// What must hold of presence once input has stopped and the queues are empty.
namespace simulation {

/// The members that a node lists for one topic.
class true_roster {
 public:
  true_roster(const plan& story, node& server, std::size_t topic, const crowd& everyone)
      : story_{&story}, server_{&server}, topic_{topic}, everyone_{&everyone} {
    for (const auto& each : server.presence.list(name())) {
      members_[each.key] = fields_of(std::string{each.value.str()});
    }
  }

  /// A client has every member with its durable fields. It may lack a transient field, but shows
  /// none that no present tab has set.
  void expect_shown_by(const std::string& client, const presence_store_model& store) const {
    auto shown = store.roster();
    for (auto& [key, fields] : shown) {
      expect(members_.contains(key), client, " still has member ", key, " in ", name());
      if (story_->presence.transient.empty()) continue;
      const auto typing = fields.extract("typing");
      if (typing) expect_typist(client, fields["who"], typing.mapped());
    }
    for (const auto& [key, fields] : members_) {
      expect(shown.contains(key), client, " misses member ", key, " in ", name());
      expect(shown[key] == fields, client, " has the wrong fields for ", key, " in ", name());
    }
  }

  /// The same for an actor of this node, which is watching if it asked to.
  void expect_shown_by(const actor& client) const {
    const session& line = *client.line;
    const intent& wanted = client.intents[topic_];
    const bool is_watching = server_->hub.is_subscribed(line.id, "__presence:" + name());
    expect(is_watching || story_->is_capped || wanted.is_unsure ||
               !(wanted.observes || wanted.is_present),
           line.name(), " is not watching the roster of ", name());
    if (is_watching) expect_shown_by(line.name(), client.stores[topic_].presence);
  }

  /// Each user with a present tab is one member, and there are no others.
  void expect_members() const {
    std::map<std::string, int> counts;
    for (const auto& [key, fields] : members_) {
      const std::string& user = fields.at("who");
      expect(++counts[user] == 1, "user ", user, " is two members of ", name());
      expect(any_tab(user, [](const intent&) { return true; }), "member ", key, " of ", name(),
             " has no tab there");
    }
    for (const actor& each : everyone_->actors) {
      const intent& wanted = each.intents[topic_];
      if (!each.is_online() || !wanted.is_present || wanted.is_unsure) continue;
      expect(story_->is_capped || counts.contains(each.user), each.line->name(), " is not in ",
             name());
    }
  }

 private:
  [[nodiscard]] const std::string& name() const { return story_->topics[topic_]; }

  /// Whether `holds(intent)` for a tab of the user that may be present.
  template <class Holds>
  [[nodiscard]] bool any_tab(const std::string& user, Holds holds) const {
    return std::any_of(everyone_->actors.begin(), everyone_->actors.end(), [&](const actor& each) {
      const intent& wanted = each.intents[topic_];
      return each.is_online() && each.user == user && (wanted.is_present || wanted.is_unsure) &&
             holds(wanted);
    });
  }

  void expect_typist(const std::string& client, const std::string& user,
                     const std::string& value) const {
    expect(any_tab(user, [&](const intent& it) { return it.typed.contains(value); }), client,
           " shows user ", user, " typing ", value, " in ", name(), ", which no present tab set");
  }

  const plan* story_;
  node* server_;
  std::size_t topic_;
  const crowd* everyone_;
  std::map<std::string, field_map> members_;
};

}  // namespace simulation
