#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <thread>
#include <vector>

#include "clip.hpp"
#include "conform/port.hpp"
#include "frames/text_file.hpp"

extern char** environ;

namespace roomwire::tool {
namespace {

using steady = std::chrono::steady_clock;

/// The port has a process group of its own, so that what it starts (`go run`, a shell) can be
/// ended with it. That hides it from the terminal's interrupt, which is therefore passed on.
std::atomic<pid_t> running_group{0};

void end_with_port(int number) {
  if (running_group > 0) kill(-running_group, SIGKILL);
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

class pipe_ends {
 public:
  static constexpr std::size_t reading = 0;
  static constexpr std::size_t writing = 1;

  pipe_ends() {
    if (pipe(ends_.data()) != 0) throw std::runtime_error{std::strerror(errno)};
    for (const int end : ends_) fcntl(end, F_SETFD, FD_CLOEXEC);
  }
  pipe_ends(const pipe_ends&) = delete;
  pipe_ends& operator=(const pipe_ends&) = delete;
  ~pipe_ends() {
    shut(reading);
    shut(writing);
  }

  int operator[](std::size_t end) const noexcept { return ends_[end]; }

  void shut(std::size_t end) noexcept {
    if (ends_[end] >= 0) close(std::exchange(ends_[end], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

class process_port final : public port {
 public:
  process_port(arguments command, std::chrono::duration<double> patience)
      : patience_{std::chrono::duration_cast<steady::duration>(patience)} {
    spawn({command.begin(), command.end()});
    requests_.shut(pipe_ends::reading);
    answers_.shut(pipe_ends::writing);
    fcntl(requests_[pipe_ends::writing], F_SETFL, O_NONBLOCK);
    running_group = pid_;
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(number, end_with_port) == SIG_IGN) std::signal(number, SIG_IGN);
    }
  }

  ~process_port() override {
    requests_.shut(pipe_ends::writing);
    static_cast<void>(await_exit());
    kill(-pid_, SIGKILL);
    running_group = 0;
    waitpid(pid_, nullptr, 0);
  }

  std::string answer(std::string_view request) override {
    const std::string line = std::string{request} + '\n';
    std::string_view unsent = line;
    std::string heard;
    const steady::time_point deadline = steady::now() + patience_;
    for (bool whole = false; !whole;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady::now());
      if (left.count() <= 0) throw port_failure{describe_silence(heard)};
      std::array<pollfd, 2> ready{
          {{answers_[pipe_ends::reading], POLLIN, 0}, {requests_[pipe_ends::writing], POLLOUT, 0}}};
      if (poll(ready.data(), unsent.empty() ? 1 : 2, static_cast<int>(left.count())) <= 0) continue;
      if (ready[1].revents != 0) send_some(unsent);
      if (ready[0].revents != 0) whole = receive_some(heard);
    }
    const std::size_t end = heard.find('\n');
    if (heard.find_first_not_of("\r\n", end) != std::string::npos) {
      throw port_failure{"the port wrote more than one line: " + clip(heard) +
                         "; logs belong on standard error"};
    }
    return heard.substr(0, end);
  }

 private:
  void spawn(std::vector<std::string> words) {
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, requests_[pipe_ends::reading], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, answers_[pipe_ends::writing], STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failed = posix_spawnp(&pid_, argv[0], &files, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failed != 0) {
      throw std::runtime_error{"cannot run " + in_quotes(words[0]) + ": " + std::strerror(failed)};
    }
  }

  void send_some(std::string_view& unsent) {
    const ssize_t sent = write(requests_[pipe_ends::writing], unsent.data(), unsent.size());
    if (sent >= 0) unsent.remove_prefix(static_cast<std::size_t>(sent));
    // The port has stopped reading. What it wrote, or how it ended, says more than that does.
    if (sent < 0 && errno == EPIPE) unsent = {};
  }

  /// True once `heard` holds the end of a line.
  bool receive_some(std::string& heard) {
    const ssize_t size = read(answers_[pipe_ends::reading], chunk_.data(), chunk_.size());
    if (size < 0 && errno == EINTR) return false;
    if (size <= 0) throw port_failure{describe_end(heard)};
    const std::string_view piece{chunk_.data(), static_cast<std::size_t>(size)};
    if (heard.size() > max_line_bytes) {
      throw port_failure{"the port wrote more than 16 MiB without ending the line"};
    }
    heard += piece;
    return piece.find('\n') != std::string_view::npos;
  }

  /// Leaves the process unreaped, so that its id stays ours to signal.
  [[nodiscard]] std::optional<siginfo_t> await_exit() const {
    for (int tries = 0; tries < 200; ++tries) {
      siginfo_t ending{};
      waitid(P_PID, static_cast<id_t>(pid_), &ending, WEXITED | WNOHANG | WNOWAIT);
      if (ending.si_pid != 0) return ending;
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string describe_end(const std::string& heard) const {
    std::string text = "the port closed its standard output";
    if (const auto ending = await_exit(); ending && ending->si_code == CLD_EXITED) {
      text = "the port exited with status " + std::to_string(ending->si_status);
    } else if (ending) {
      text = "the port crashed with signal " + std::to_string(ending->si_status) + " (" +
             strsignal(ending->si_status) + ")";
    }
    return text + (heard.empty() ? " before it answered" : " after writing " + clip(heard));
  }

  [[nodiscard]] std::string describe_silence(const std::string& heard) const {
    const auto ms = std::chrono::duration_cast<std::chrono::milliseconds>(patience_).count();
    return "the port timed out: no answer in " + std::to_string(ms) + " ms" +
           (heard.empty() ? "" : ", only " + clip(heard)) +
           "; it must end each answer with a newline and flush (or raise --timeout)";
  }

  steady::duration patience_;
  pipe_ends requests_;
  pipe_ends answers_;
  pid_t pid_ = 0;
  std::array<char, 65536> chunk_{};
};

}  // namespace

std::unique_ptr<port> make_process_port(arguments command, std::chrono::duration<double> patience) {
  return std::make_unique<process_port>(command, patience);
}

}  // namespace roomwire::tool
