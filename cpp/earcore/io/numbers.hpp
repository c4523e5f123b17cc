// Numbers in text, whatever the process's locale. For .cpp files only.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "earcore/base/error.hpp"

namespace earcore::io {

inline constexpr const char* kCutShort = "it is cut short: there is less data than its header states";
inline constexpr const char* kTooLong = "there is more data than its header states";

// Reads numbers that white space separates, so a comma inside one can only be a decimal comma.
class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }
  void advance(size_t bytes) { at_ += bytes; }

  void skip_space() {
    while (at_ != end_ && is_space(*at_)) ++at_;
  }

  std::string_view word() {
    skip_space();
    require(at_ != end_, kCutShort);
    const char* start = at_;
    at_ = std::find_if(at_, end_, is_space);
    return {start, static_cast<size_t>(at_ - start)};
  }

  double number() {
    skip_space();
    double value = 0;
    const auto [stop, fault] = fast_float::from_chars(at_, end_, value);
    if (fault != std::errc() || (stop != end_ && !is_space(*stop))) [[unlikely]] {
      return unusual_number(word());
    }
    at_ = stop;
    return value;
  }

  static bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

 private:
  [[gnu::noinline]] static double unusual_number(std::string_view word) {
    constexpr auto format = fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus;
    const char* start = word.data();
    const char* end = start + word.size();
    for (const char point : {'.', ','}) {
      double value = 0;
      const auto result = fast_float::from_chars_advanced(start, end, value, fast_float::parse_options(format, point));
      if (result.ptr == end) return value;
    }
    for (const char* windows_spelling : {"#QNAN", "#IND", "#INF"}) {
      if (word.find(windows_spelling) != std::string_view::npos) return std::numeric_limits<double>::quiet_NaN();
    }
    std::string shown(word.substr(0, 24));
    std::ranges::replace_if(shown, [](char letter) { return static_cast<unsigned char>(letter) > '~'; }, '?');
    throw InvalidInput("expected a number, but found '" + shown + "'");
  }

  const char* at_;
  const char* end_;
};

}  // namespace earcore::io
