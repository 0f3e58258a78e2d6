#include <roomwire/adapters/beast.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/websocket/ssl.hpp>

#include <memory>
#include <string>
#include <thread>
#include <type_traits>

#include "support/catch.hpp"
#include "support/loopback_rig.hpp"
#include "support/process.hpp"
#include "support/tls_stream.hpp"

namespace beast_checks_test {

namespace asio = boost::asio;
namespace websocket = boost::beast::websocket;
using asio::ip::tcp;
using boost::system::error_code;
using roomwire::testing::check_transport;

class rig final : public support::loopback_rig {
 public:
  rig(bool tls, bool gathers, const roomwire::beast_options& options = {})
      : tls_{tls}, gathers_{gathers}, sockets_{io_.get_executor(), hub, options} {
    const support::certificate own{"IP:127.0.0.1"};
    server_tls_.use_certificate_file(own.file, asio::ssl::context::pem);
    server_tls_.use_private_key_file(own.key_file, asio::ssl::context::pem);
    port = acceptor_.local_endpoint().port();
    accept();
    loop_ = std::thread{[this] { io_.run(); }};
  }

  ~rig() override {
    io_.stop();
    loop_.join();
  }

  std::unique_ptr<roomwire::testing::byte_stream> connect() override {
    if (!tls_) return loopback_rig::connect();
    return std::make_unique<support::tls_stream>(port, client_tls_.native_handle());
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code /*failed*/, tcp::socket socket) {
      accept();
      using roomwire::gathering_stream;
      using secure = asio::ssl::stream<tcp::socket>;
      if (tls_ && gathers_) return handshake<gathering_stream<secure>>(std::move(socket));
      if (tls_) return handshake<secure>(std::move(socket));
      if (gathers_) return upgrade(make<gathering_stream<tcp::socket>>(std::move(socket)));
      upgrade(make<tcp::socket>(std::move(socket)));
    });
  }

  template <class Layer, class... Arguments>
  static std::shared_ptr<websocket::stream<Layer>> make(Arguments&&... arguments) {
    return std::make_shared<websocket::stream<Layer>>(std::forward<Arguments>(arguments)...);
  }

  template <class Layer>
  void handshake(tcp::socket socket) {
    const auto stream = make<Layer>(std::move(socket), server_tls_);
    tls_layer(stream->next_layer())
        .async_handshake(asio::ssl::stream_base::server,
                         [this, stream](error_code) { upgrade(stream); });
  }

  template <class Layer>
  static asio::ssl::stream<tcp::socket>& tls_layer(Layer& layer) {
    if constexpr (std::is_same_v<Layer, asio::ssl::stream<tcp::socket>>) {
      return layer;
    } else {
      return layer.next_layer();
    }
  }

  template <class Stream>
  void upgrade(const std::shared_ptr<Stream>& stream) {
    websocket::permessage_deflate deflate;
    deflate.server_enable = true;
    stream->set_option(deflate);
    stream->async_accept([this, stream](error_code failed) {
      if (!failed) sockets_.adopt(std::move(*stream));
    });
  }

  void post(std::function<void()> task) override { sockets_.post(std::move(task)); }

  bool tls_;
  bool gathers_;
  asio::ssl::context server_tls_{asio::ssl::context::tls_server};
  asio::ssl::context client_tls_{asio::ssl::context::tls_client};
  asio::io_context io_;
  tcp::acceptor acceptor_{io_, {asio::ip::address_v4::loopback(), 0}};
  roomwire::beast_adapter<> sockets_;
  std::thread loop_;
};

TEST_CASE("Beast passes the transport checks, plain and over TLS, gathering or not") {
  const bool tls = GENERATE(false, true);
  const bool gathers = GENERATE(false, true);
  CAPTURE(tls, gathers);
  {
    rig server{tls, gathers};
    CHECK(check_transport(server, {.compresses_by_message = true}) == support::no_failures);
  }
  rig impatient{tls, gathers, {.idle_timeout = support::short_idle_timeout}};
  CHECK(check_transport(impatient, {.idle_timeout = support::short_idle_timeout,
                                    .only = "silent peer"}) == support::no_failures);
}

}  // namespace beast_checks_test
