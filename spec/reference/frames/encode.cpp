#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"
#include "frames/capture_writer.hpp"

namespace roomwire::tool {
namespace {

/// Raw bytes have no way to say where a message ends.
void print_raw(const std::vector<std::string>& frames) {
  if (frames.size() != 1) {
    throw std::runtime_error{"--raw writes exactly one frame, and the input gives " +
                             std::to_string(frames.size())};
  }
  const std::string& bytes = frames.front();
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
      std::fflush(stdout) != 0) {
    throw std::runtime_error{"cannot write the frame"};
  }
}

}  // namespace

int encode(arguments words) {
  std::optional<std::uint8_t> schema;
  bool base64 = false;
  bool raw = false;
  flags known{"encode [FILE...] [FLAG...]",
              "Turns JSON lines, as decode prints them, into one connection's messages: frames in\n"
              "hex, and text messages as they are. With no FILE, reads standard input."};
  known.add("--schema", "N", "encode envelopes too, and cursors in this schema: 1 to 4, or 128",
            [&schema](std::string_view text) { schema = flags::to_schema(text, 1); });
  known.toggle("--base64", "write frames in base64", base64);
  known.toggle("--raw", "write the bytes of the only frame, and nothing else", raw);
  auto operands = known.parse(words, flags::any_number).operands;
  if (operands.empty()) operands.emplace_back("-");
  if (raw && base64) throw usage_error{"choose one of --base64 and --raw"};

  capture_writer writer{schema};
  std::vector<std::string> raw_frames;
  int status = 0;
  bool read_any = false;
  for (const std::string_view operand : operands) {
    text_file file{std::string{operand}};
    while (const auto line = file.next_line()) {
      try {
        const auto [text, frame, fell_back] = writer.write(parse_object_line(*line));
        read_any = true;
        if (fell_back)
          print_line(stderr, file.place() + ": note: no binary form, so it goes as JSON");
        if (raw && !frame.empty()) raw_frames.push_back(frame);
        if (!raw && !text.empty()) print_line(stdout, text);
        if (!raw && !frame.empty()) print_line(stdout, base64 ? to_base64(frame) : to_hex(frame));
      } catch (const bad_input& fault) {
        status = 1;
        print_line(stderr, file.place() + ": " + fault.what());
      }
    }
  }
  if (!read_any && status == 0) throw std::runtime_error{"the input holds no messages"};
  if (raw && status == 0) print_raw(raw_frames);
  return status;
}

}  // namespace roomwire::tool
