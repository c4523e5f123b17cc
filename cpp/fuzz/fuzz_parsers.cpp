// Feeds each parser seeded mutations of valid input. It may refuse one with InvalidInput; anything else is a fault.
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/io/abs.hpp"
#include "earcore/io/png.hpp"
#include "earcore/io/records.hpp"
#include "earcore/io/unpack.hpp"

namespace {

using namespace std::literals;
namespace io = earcore::io;

struct Target {
  const char* name;
  std::string valid;
  std::function<void(std::string_view)> parse;
};

std::string big_endian(size_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

std::string little_endian(size_t value) {
  const std::string bytes = big_endian(value);
  return {bytes.rbegin(), bytes.rend()};
}

size_t crc(std::string_view data) { return libdeflate_crc32(0, data.data(), data.size()); }

std::string stored_block(const std::string& data) {
  return "\x01" + little_endian(data.size() | ~data.size() << 16U) + data;
}

std::string gzip_of(const std::string& data) {
  return "\x1f\x8b\x08\0\0\0\0\0\0\0"s + stored_block(data) + little_endian(crc(data)) + little_endian(data.size());
}

std::string chunk(const std::string& typed) { return big_endian(typed.size() - 4) + typed + big_endian(crc(typed)); }

// The checksums are made to fit, so that a mutation reaches the code behind them.
std::string png_of(std::string_view header_and_rows) {
  const std::string header(header_and_rows.substr(0, 13)), rows(header_and_rows.substr(header.size()));
  const std::string packed =
      "\x78\x01" + stored_block(rows) + big_endian(libdeflate_adler32(1, rows.data(), rows.size()));
  return "\x89PNG\r\n\x1a\n" + chunk("IHDR" + header) + chunk("IDAT" + packed) + chunk("IEND");
}

std::string header_and_rows(size_t width, size_t height, char interlace, size_t bytes) {
  std::string content = big_endian(width) + big_endian(height) + "\x10\0\0\0"s + interlace;
  for (size_t i = 0; i < bytes; ++i) content += static_cast<char>(i % 5);
  return content;
}

std::vector<Target> targets() {
  const auto abs = [](std::string_view text) {
    std::vector<earcore::Point> points(5);
    io::parse_abs(text, points);
  };
  const auto png = [](std::string_view file) { io::decode_depth_png(file, 65536); };
  const auto png_content = [png](std::string_view content) { png(png_of(content)); };
  const auto records = [](io::Encoding encoding) {
    return [encoding](std::string_view data) {
      io::read_records(data, encoding, {{'f', '-', true}, {'i', 'B', true}, {'b', 'h', false}, {'Q', '-', true}}, 2,
                       99);
    };
  };
  const std::string plane = "-999999.0 -999999.0 -1.25 +3,5e1 -999999.0\n";
  const std::string record = "\0\0\0\0\x02\1\0\0\1\2\0\0\2\0\0\0\0\0\0\0\0\0\0"s;
  return {
      {"abs", "0 0 1 1 0\n" + plane + plane + plane, abs},
      {"abs, unusual", "1.0 0 0 0 0 nan a a a a 1.#QNAN 1 22 3 4 1e-999 0 0 0 0", abs},
      {"gzip", gzip_of("one member") + gzip_of("two") + "\0\0"s, [](std::string_view file) { io::gunzip(file, 64); }},
      {"lzf", "\003abcd\x40\3\xe0\5\0\0e"s, [](std::string_view packed) { io::unpack_lzf(packed, 23); }},
      {"png", png_of(header_and_rows(3, 5, 0, 35)), png},
      {"png rows", header_and_rows(3, 5, 0, 35), png_content},
      {"png interlaced rows", header_and_rows(8, 8, 1, 143), png_content},
      {"text records", "1.5 3 0 1 2 1 7 9\r\n-2,5 0 0 1e3\n", records(io::Encoding::kText)},
      {"little-endian records", record + record, records(io::Encoding::kLittleEndian)},
      {"big-endian records", record + record, records(io::Encoding::kBigEndian)},
  };
}

std::string mutated(std::string data, std::mt19937& random) {
  static const std::array words{" "s,    "\n"s,  "0"s,          "-"s,  ","s,
                                "e999"s, "nan"s, "4294967296"s, "\0"s, "\xff\xff\xff\x7f"s};
  for (size_t edits = 1 + random() % 3; edits > 0 && !data.empty(); --edits) {
    const size_t at = random() % data.size();
    const std::string& word = words[random() % words.size()];
    switch (random() % 7) {
      case 0:
        data[at] = static_cast<char>(random());
        break;
      case 1:
        data[at] = static_cast<char>(data[at] + random() % 5 - 2);
        break;
      case 2:
        data.replace(at, word.size(), word);
        break;
      case 3:
        data.insert(at, word);
        break;
      case 4:
        data.erase(at, 1 + random() % 8);
        break;
      case 5:
        data.insert(at, data.substr(random() % data.size(), random() % 16));
        break;
      default:
        data.resize(at);
    }
  }
  return data;
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): an escaping exception is a finding
  const long rounds = count > 1 ? std::stol(words[1]) : 10'000;
  std::mt19937 random(count > 2 ? std::stoul(words[2]) : 0);
  for (const Target& target : targets()) {
    target.parse(target.valid);
    long accepted = 0;
    for (long round = 0; round < rounds; ++round) {
      const std::string text = mutated(target.valid, random);
      const std::vector<char> exact(text.begin(), text.end());  // A string's spare room would hide an overrun.
      try {
        target.parse({exact.data(), exact.size()});
        ++accepted;
      } catch (const earcore::InvalidInput&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    std::printf("%-22s %ld mutations, %ld accepted\n", target.name, rounds, accepted);
  }
}
