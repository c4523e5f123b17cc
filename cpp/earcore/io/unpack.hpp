// Decompression. No size that a file states is trusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace earcore::io {

// Not cleared, so that a size which proves to be a lie costs no memory.
class Buffer {
 public:
  explicit Buffer(size_t size) : bytes_(new uint8_t[size]), size_(size) {}

  std::span<uint8_t> bytes() const { return {bytes_.get(), size_}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.get()), size_}; }
  void keep_first(size_t size) { size_ = size; }

 private:
  std::unique_ptr<uint8_t[]> bytes_;
  size_t size_;
};

Buffer gunzip(std::string_view packed, size_t max_bytes);

// These two throw unless the data unpacks to exactly `size` bytes.
Buffer unpack_zlib(std::string_view packed, size_t size);
Buffer unpack_lzf(std::string_view packed, size_t size);

}  // namespace earcore::io
