// The tables of numbers in PLY and PCD files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace earcore::io {

// Types are the letters of Python's struct module: b B h H i I q Q f d.
struct Field {
  char type;
  char length_type;  // '-' unless the field is a list
  bool wanted;
};

enum class Encoding : uint8_t { kText, kLittleEndian, kBigEndian };

struct Records {
  std::vector<double> values;  // the wanted fields that are not lists, record by record
  std::vector<int32_t> list_lengths;
  std::vector<int32_t> list_items;
  size_t bytes_read = 0;
};

Records read_records(std::string_view data, Encoding encoding, const std::vector<Field>& fields, size_t count,
                     size_t max_list_items);

}  // namespace earcore::io
