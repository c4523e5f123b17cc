#include "earcore/io/abs.hpp"

#include <cstdint>
#include <cstring>
#include <vector>

#include "earcore/io/numbers.hpp"

namespace earcore::io {
namespace {

std::vector<uint8_t> read_flags(NumberReader& reader, size_t count) {
  std::vector<uint8_t> flags(count);
  reader.skip_space();
  // Nearly every file spells its flags "0 " and "1 ", which one vectorised pass reads and checks.
  if (const std::string_view text = reader.rest(); text.size() >= 2 * count) {
    uint8_t unusual = 0;
    uint8_t* __restrict to = flags.data();
    for (size_t i = 0; i < count; ++i) {
      to[i] = static_cast<uint8_t>(text[2 * i] - '0');
      unusual |= (to[i] & 0xfeU) | static_cast<unsigned>(!NumberReader::is_space(text[2 * i + 1]));
    }
    if (unusual == 0) {
      reader.advance(2 * count);
      return flags;
    }
  }
  for (uint8_t& flag : flags) {
    const double value = reader.number();
    require(value == 0 || value == 1, "a flag is neither 0 nor 1: the header may state the wrong size");
    flag = value == 1;
  }
  return flags;
}

// Missing points repeat one word, so a run of them is the text compared with itself one word later.
void skip_words(NumberReader& reader, size_t count) {
  const std::string_view word = reader.word();
  const std::string_view rest = reader.rest();
  const size_t repeats = (count - 1) * (word.size() + 1);
  if (repeats < rest.size() && std::memcmp(word.data(), rest.data() + 1, repeats) == 0) {
    reader.advance(repeats);
  } else {
    while (--count > 0) reader.word();
  }
}

}  // namespace

void parse_abs(std::string_view body, std::span<Point> points) {
  NumberReader reader(body);
  const std::vector<uint8_t> flags = read_flags(reader, points.size());
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    for (size_t i = 0; i < points.size();) {
      if (flags[i] != 0) {
        points[i++].*axis = static_cast<float>(reader.number());
        continue;
      }
      const size_t first = i;
      for (; i < points.size() && flags[i] == 0; ++i) points[i].*axis = kMissing;
      skip_words(reader, i - first);
    }
  }
  reader.skip_space();
  require(reader.rest().empty(), kTooLong);
}

}  // namespace earcore::io
