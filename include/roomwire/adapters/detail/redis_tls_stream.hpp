#pragma once

#include <roomwire/adapters/detail/redis_stream.hpp>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

namespace roomwire::detail {

/// Throws with `what`, and the first cause that OpenSSL has noted on this thread.
[[noreturn]] inline void fail_tls(const std::string& what) {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_GET_LIB(code) == ERR_LIB_SYS) {
    throw redis_error{what + ": " + std::generic_category().message(ERR_GET_REASON(code))};
  }
  const char* const reason = ERR_reason_error_string(code);
  throw redis_error{what + ": " + (reason == nullptr ? "unknown cause" : reason)};
}

/// A stream through OpenSSL, whose first reads and writes carry out the handshake.
class redis_tls_stream final : public redis_stream {
 public:
  /// `name` is the host name or IP address that the certificate must have.
  redis_tls_stream(const redis_address& to, SSL_CTX* context, std::string name)
      : redis_stream{to}, tls_{SSL_new(context), SSL_free} {
    if (!tls_ || SSL_set_fd(tls_.get(), descriptor()) != 1) fail_tls("TLS");
    SSL_set_connect_state(tls_.get());
    X509_VERIFY_PARAM* const expected = SSL_get0_param(tls_.get());
    // SNI may not hold an address.
    if (X509_VERIFY_PARAM_set1_ip_asc(expected, name.c_str()) == 1) return;
    if (name.ends_with('.')) name.pop_back();
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (name.empty() || X509_VERIFY_PARAM_set1_host(expected, name.data(), name.size()) != 1 ||
        SSL_ctrl(tls_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                 name.data()) != 1) {
      fail_tls("the TLS server name cannot be used");
    }
  }

  /// Without the closing notice, Redis logs an error.
  ~redis_tls_stream() override {
    if (!has_failed_ && SSL_is_init_finished(tls_.get()) == 1) SSL_shutdown(tls_.get());
  }

  /// `into` must have room for a whole record, since `poll` cannot see what OpenSSL holds back.
  std::size_t read(std::span<char> into) override {
    read_event = POLLIN;
    return move_bytes(read_event, [&](std::size_t* count) {
      return SSL_read_ex(tls_.get(), into.data(), into.size(), count);
    });
  }

  std::size_t write(std::string_view bytes) override {
    write_event = POLLOUT;
    return move_bytes(write_event, [&](std::size_t* count) {
      return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), count);
    });
  }

  [[nodiscard]] const char* silence() const noexcept override {
    return SSL_in_init(tls_.get()) == 1 ? "no answer to the TLS handshake in time"
                                        : redis_stream::silence();
  }

 private:
  template <class Call>
  std::size_t move_bytes(short& event, Call call) {
    ERR_clear_error();
    errno = 0;
    std::size_t count = 0;
    if (call(&count) == 1) return count;
    const int code = errno;
    const int cause = SSL_get_error(tls_.get(), 0);
    if (cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE) {
      event = cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
      return 0;
    }
    has_failed_ = true;
    if (cause != SSL_ERROR_SSL) fail(code == 0 ? ECONNRESET : code);
    if (ERR_GET_REASON(ERR_peek_error()) != SSL_R_CERTIFICATE_VERIFY_FAILED) fail_tls("TLS");
    throw redis_error{std::string{"its TLS certificate is refused: "} +
                      X509_verify_cert_error_string(SSL_get_verify_result(tls_.get()))};
  }

  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  bool has_failed_ = false;
};

inline void load_tls_files(SSL_CTX* context, const redis_tls_options& chosen) {
  if (!chosen.ca_file.empty()) {
    if (SSL_CTX_load_verify_locations(context, chosen.ca_file.c_str(), nullptr) != 1) {
      fail_tls("cannot use the CA file " + chosen.ca_file);
    }
  } else if (chosen.verify_peer && SSL_CTX_set_default_verify_paths(context) != 1) {
    fail_tls("cannot use the system's certificate authorities");
  }
  if (chosen.certificate_file.empty()) return;
  // OpenSSL would ask the terminal for an encrypted key's passphrase.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, chosen.certificate_file.c_str()) != 1) {
    fail_tls("cannot use the certificate file " + chosen.certificate_file);
  }
  const std::string& key = chosen.key_file.empty() ? chosen.certificate_file : chosen.key_file;
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1) {
    fail_tls("cannot use the key file " + key);
  }
}

/// Reads the files each time, so that a renewed certificate needs no restart.
inline redis_streams open_tls_streams(const redis_options& chosen, const redis_address& to) {
  if (!chosen.tls) return open_plain_streams(chosen, to);
  ERR_clear_error();
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> owned{SSL_CTX_new(TLS_client_method()),
                                                           SSL_CTX_free};
  SSL_CTX* const context = owned.get();
  if (context == nullptr) fail_tls("TLS");
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  }
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // Replies carry their own lengths, so a cut one cannot pass for whole.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_verify(context, chosen.tls->verify_peer ? SSL_VERIFY_PEER : SSL_VERIFY_NONE, nullptr);
  load_tls_files(context, *chosen.tls);
  const std::string& name = chosen.tls->server_name.empty() ? chosen.host : chosen.tls->server_name;
  redis_streams both;
  for (auto& each : both) each = std::make_unique<redis_tls_stream>(to, context, name);
  return both;
}

}  // namespace roomwire::detail
