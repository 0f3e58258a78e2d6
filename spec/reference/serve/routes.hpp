#pragma once

#include <roomwire/adapters/beast_http.hpp>
#include <roomwire/server/prometheus.hpp>

#include <boost/beast/websocket/rfc6455.hpp>

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>

#include "clip.hpp"
#include "serve/connection_limit.hpp"
#include "serve/node.hpp"
#include "serve/settings.hpp"
#include "serve/site.hpp"
#include "serve/stats.hpp"
#include "serve/visitor.hpp"
#include "serve/warning.hpp"

namespace roomwire::tool {

/// What one node answers to each HTTP request.
class routes {
 public:
  /// All four must outlive it. The last two are the whole process's.
  routes(const serve_settings& settings, node& room, connection_limit& limit,
         warning& origin_warning)
      : settings_{&settings}, room_{&room}, limit_{&limit}, origin_warning_{&origin_warning} {}

  http_outcome<visitor> operator()(http_request& request) {
    if (request.path == auth_path) return authenticate(request);
    if (request.head.method() != verb::get && request.head.method() != verb::head) {
      return only("GET, HEAD");
    }
    if (request.path == "/ws") return upgrade(request);
    if (request.path == "/healthz") return is_draining() ? draining() : http_answer{200, "ok\n"};
    if (request.path == "/stats") return http_answer{200, stats_json(*room_), "application/json"};
    if (request.path == "/metrics") {
      return http_answer{200, to_prometheus(room_->all_metrics()),
                         std::string{prometheus_content_type}};
    }
    return board_file(request.path);
  }

 private:
  using field = boost::beast::http::field;
  using verb = boost::beast::http::verb;

  static http_answer only(const std::string& methods) {
    return {.status = 405, .body = "Only " + methods, .headers = {{"Allow", methods}}};
  }

  static http_answer refuse(const upgrade_refusal& refusal) {
    return {.status = refusal.status,
            .body = std::string{refusal.body},
            .headers = {{"Retry-After", std::to_string(refusal.retry_after.count())}}};
  }

  static http_answer draining() { return {503, "Server shutting down"}; }

  [[nodiscard]] bool is_draining() const { return room_->shutdown.has_begun(); }

  /// A page of another site must not be able to reach a server on its visitor's machine.
  [[nodiscard]] bool is_allowed_origin(const http_request& request) const {
    const auto matches = [origin = request.head[field::origin]](const std::string& each) {
      return boost::beast::iequals(origin, each);
    };
    const auto& others = settings_->allowed_origins;
    return request.is_same_origin() || std::any_of(others.begin(), others.end(), matches);
  }

  /// A browser shows nobody the body of a refused upgrade, so the hint goes to the operator.
  http_answer refuse_origin(const http_request& request) {
    ++room_->refused.wrong_origin;
    const auto shown = [&request](field name) { return in_quotes(clip(request.head[name], 100)); };
    origin_warning_->give("403 for the Origin " + shown(field::origin) +
                          ", which is not the Host " + shown(field::host) +
                          ". Have your proxy pass the Host on (nginx: proxy_set_header Host "
                          "$http_host), or name the origin with --allow-origin.");
    return {403, "Origin not allowed"};
  }

  /// Anyone may come in. From another origin, a browser first asks with OPTIONS.
  http_answer authenticate(const http_request& request) {
    if (request.head.method() != verb::post && request.head.method() != verb::options) {
      return only("POST, OPTIONS");
    }
    if (!is_allowed_origin(request)) return refuse_origin(request);
    http_answer answer = is_draining() ? draining() : http_answer{204};
    if (request.head.count(field::origin) > 0) {
      answer.headers = {{"Access-Control-Allow-Origin", std::string{request.head[field::origin]}},
                        {"Access-Control-Allow-Credentials", "true"},
                        {"Access-Control-Allow-Headers", "x-requested-with, content-type"}};
    }
    return answer;
  }

  http_outcome<visitor> upgrade(http_request& request) {
    if (!boost::beast::websocket::is_upgrade(request.head)) return visitor{};  // It gets 426.
    if (is_draining()) return draining();
    request.pass =
        room_->upgrades.admit(request.peer.to_string(), std::chrono::steady_clock::now());
    if (!*request.pass) return refuse(request.pass->refusal());
    if (!is_allowed_origin(request)) return refuse_origin(request);
    result<visitor> user = read_visitor(request.query);
    if (!user) return http_answer{400, user.error().message};
    user->place = limit_->take_place();
    if (user->place) return room_->complete(*std::move(user));
    ++room_->refused.over_max_connections;
    return refuse({503, "Server is at its limit of connections", std::chrono::seconds{2}});
  }

  const serve_settings* settings_;
  node* room_;
  connection_limit* limit_;
  warning* origin_warning_;
};

}  // namespace roomwire::tool
