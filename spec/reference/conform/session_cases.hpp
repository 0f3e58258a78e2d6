#pragma once

#include <roomwire/json/build.hpp>

#include <map>
#include <string>
#include <string_view>

#include "conform/codec_cases.hpp"
#include "conform/examiner.hpp"

// The cases of control-server.jsonl, control-client.jsonl and merge.jsonl.
namespace roomwire::tool {

/// Vectors hold users' values inline, and the exchange holds them as JSON text.
inline json::array with_values_as_text(json::view list) {
  json::array converted;
  for (const json::view entry : list.elements()) {
    json::object copy;
    for (const auto& [name, value] : entry.members()) {
      const std::string key = name.as_string().value_or("");
      if (key == "data" || key == "user" || key == "value") {
        copy.add(key, value.str());
      } else {
        copy.add(key, value);
      }
    }
    converted.add(copy);
  }
  return converted;
}

/// Without what a server may choose: its epoch, and the order of answers for different topics.
inline json::array comparable_replies(json::view replies) {
  std::multimap<std::string, json::object> by_topic;
  for (const json::view reply : replies.elements()) {
    json::object copy;
    for (const auto& [name, value] : reply.members()) {
      if (!name.is("epoch") || !value.is_number()) copy.add(name.as_string().value_or(""), value);
    }
    by_topic.emplace(reply["topic"].as_string().value_or(""), copy);
  }
  json::array sorted;
  for (const auto& [topic, reply] : by_topic) sorted.add(reply);
  return sorted;
}

inline json::object with_message(json::object question, json::view step) {
  return step.find("hex") ? question.add("hex", to_hex(hex_member(step, "hex")))
                          : question.add("text", string_member(step, "text"));
}

inline void check_server(examiner& exam, json::view vector) {
  json::array denied;
  for (const json::view topic : vector["deny"].elements()) denied.add(topic);
  if (!exam.expect(request("server.new").add("deny", denied), json::object{})) return;
  const auto outcome = [](json::view parts) {
    return json::object{}
        .add("replies", comparable_replies(parts["replies"]))
        .add("passedOn", parts["passedOn"].as_bool().value_or(false));
  };
  for_each_step(exam, vector, [&](json::view step) {
    array_member(step, "replies");
    const auto answer = exam.ask_accepted(with_message(request("server.receive"), step));
    if (answer) exam.compare(outcome(step), outcome(*answer));
    return answer.has_value();
  });
}

inline void check_client(examiner& exam, json::view vector) {
  if (!exam.expect(request("client.new"), json::object{})) return;
  for_each_step(exam, vector, [&](json::view step) {
    const json::array events = with_values_as_text(array_member(step, "events"));
    return exam.expect(with_message(request("client.receive"), step),
                       json::object{}.add("events", events));
  });
}

inline void check_merge(examiner& exam, json::view vector) {
  const std::string name = string_member(vector, "codec");
  if (name != "cursor" && name != "presence") misshapen("codec", "cursor or presence");
  if (!exam.expect(request(name + ".newStore"), json::object{})) return;
  for_each_step(exam, vector, [&](json::view step) {
    json::object expected;
    expected.add("shown", with_values_as_text(array_member(step, "shown")));
    if (step.find("self")) expected.add("self", step["self"]);
    return exam.expect(request(name + ".apply")
                           .add("event", string_member(step, "event"))
                           .add("data", any_member(step, "data").str()),
                       expected);
  });
}

}  // namespace roomwire::tool
