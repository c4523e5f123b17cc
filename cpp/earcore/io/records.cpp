#include "earcore/io/records.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "earcore/io/numbers.hpp"

namespace earcore::io {
namespace {

class TextSource {
 public:
  explicit TextSource(std::string_view data) : reader_(data) {}

  double next(char /*type*/) { return reader_.number(); }
  size_t remaining() const { return reader_.rest().size(); }

  // A record that runs on into the next line would shift every later value into the wrong field.
  void end_record() const {
    const std::string_view rest = reader_.rest();
    const size_t at = rest.find_first_not_of(" \t");
    require(at == std::string_view::npos || NumberReader::is_space(rest[at]),
            "a line does not hold the fields that the header lists");
  }

 private:
  NumberReader reader_;
};

class BinarySource {
 public:
  BinarySource(std::string_view data, std::endian order) : data_(data), swapped_(order != std::endian::native) {}

  double next(char type) {
    switch (type) {
      case 'b':
        return take<int8_t>();
      case 'B':
        return take<uint8_t>();
      case 'h':
        return take<int16_t>();
      case 'H':
        return take<uint16_t>();
      case 'i':
        return take<int32_t>();
      case 'I':
        return take<uint32_t>();
      case 'q':
        return take<int64_t>();
      case 'Q':
        return take<uint64_t>();
      case 'f':
        return take<float>();
      case 'd':
        return take<double>();
      default:
        throw InvalidInput("a field has an unknown type");
    }
  }
  size_t remaining() const { return data_.size(); }
  void end_record() const {}

 private:
  template <typename T>
  double take() {
    require(data_.size() >= sizeof(T), kCutShort);
    std::array<char, sizeof(T)> bytes{};
    std::copy_n(data_.begin(), sizeof(T), bytes.begin());
    data_.remove_prefix(sizeof(T));
    if (swapped_) std::ranges::reverse(bytes);
    return static_cast<double>(std::bit_cast<T>(bytes));
  }

  std::string_view data_;
  bool swapped_;
};

int32_t as_index(double value) {
  require(value >= 0 && value <= INT32_MAX && value == static_cast<int32_t>(value),
          "a list's length or index is negative or not whole");
  return static_cast<int32_t>(value);
}

template <typename Source>
Records read_from(Source source, const std::vector<Field>& fields, size_t count, size_t max_list_items) {
  Records records;
  if (fields.empty()) return records;
  const size_t size = source.remaining();
  require(count <= size / fields.size(), kCutShort);
  records.values.reserve(count *
                         std::ranges::count_if(fields, [](Field f) { return f.wanted && f.length_type == '-'; }));
  for (size_t record = 0; record < count; ++record) {
    for (const Field& field : fields) {
      if (field.length_type == '-') {
        const double value = source.next(field.type);
        if (field.wanted) records.values.push_back(value);
        continue;
      }
      const int32_t length = as_index(source.next(field.length_type));
      if (field.wanted) {
        require(records.list_items.size() + length <= max_list_items, "its faces have more corners than the limit");
        records.list_lengths.push_back(length);
      }
      for (int32_t item = 0; item < length; ++item) {
        const double value = source.next(field.type);
        if (field.wanted) records.list_items.push_back(as_index(value));
      }
    }
    source.end_record();
  }
  records.bytes_read = size - source.remaining();
  return records;
}

}  // namespace

Records read_records(std::string_view data, Encoding encoding, const std::vector<Field>& fields, size_t count,
                     size_t max_list_items) {
  if (encoding == Encoding::kText) return read_from(TextSource(data), fields, count, max_list_items);
  const auto order = encoding == Encoding::kBigEndian ? std::endian::big : std::endian::little;
  return read_from(BinarySource(data, order), fields, count, max_list_items);
}

}  // namespace earcore::io
