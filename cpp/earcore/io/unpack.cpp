#include "earcore/io/unpack.hpp"

#include <libdeflate.h>

#include <cstring>
#include <new>
#include <optional>

#include "earcore/base/error.hpp"

namespace earcore::io {
namespace {

constexpr const char* kDamaged = "the compressed data is damaged or cut short";
constexpr size_t kBestDeflateRatio = 1032;
constexpr size_t kBestLzfRatio = 88;

auto new_inflater() {
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  return inflater;
}

std::optional<Buffer> gunzip_within(std::string_view packed, size_t room) {
  const auto inflater = new_inflater();
  Buffer unpacked(room);
  size_t filled = 0;
  // A gzip file is any number of members, and may be padded with zeros.
  while (packed.find_first_not_of('\0') != std::string_view::npos) {
    size_t read = 0, written = 0;
    const auto result = libdeflate_gzip_decompress_ex(inflater.get(), packed.data(), packed.size(),
                                                      unpacked.bytes().data() + filled, room - filled, &read, &written);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return std::nullopt;
    require(result == LIBDEFLATE_SUCCESS, kDamaged);
    packed.remove_prefix(read);
    filled += written;
  }
  unpacked.keep_first(filled);
  return unpacked;
}

}  // namespace

Buffer gunzip(std::string_view packed, size_t max_bytes) {
  uint32_t last_member_size = 0;
  require(packed.size() >= sizeof last_member_size, kDamaged);
  std::memcpy(&last_member_size, &packed[packed.size() - sizeof last_member_size], sizeof last_member_size);
  if (last_member_size < max_bytes) {
    if (auto unpacked = gunzip_within(packed, last_member_size)) return std::move(*unpacked);
  }
  auto unpacked = gunzip_within(packed, max_bytes);
  if (!unpacked) throw InvalidInput("it unpacks to more than its header or the limit allows");
  return std::move(*unpacked);
}

Buffer unpack_zlib(std::string_view packed, size_t size) {
  require(size / kBestDeflateRatio <= packed.size(), kDamaged);
  Buffer unpacked(size);
  const auto result = libdeflate_zlib_decompress(new_inflater().get(), packed.data(), packed.size(),
                                                 unpacked.bytes().data(), size, nullptr);
  require(result == LIBDEFLATE_SUCCESS, kDamaged);
  return unpacked;
}

Buffer unpack_lzf(std::string_view packed, size_t size) {
  require(size / kBestLzfRatio <= packed.size(), kDamaged);
  Buffer unpacked(size);
  uint8_t* const to = unpacked.bytes().data();
  size_t read = 0, filled = 0;
  const auto next_byte = [&]() -> size_t {
    require(read < packed.size(), kDamaged);
    return static_cast<uint8_t>(packed[read++]);
  };
  while (read < packed.size()) {
    const size_t control = next_byte();
    size_t length = control >> 5U;
    if (length == 0) {
      length = control + 1;
      require(length <= packed.size() - read && length <= size - filled, kDamaged);
      std::memcpy(to + filled, &packed[read], length);
      read += length;
    } else {
      length += 2 + (length == 7 ? next_byte() : 0);
      const size_t back = ((control & 31U) << 8U) + next_byte() + 1;
      require(back <= filled && length <= size - filled, kDamaged);
      for (size_t at = filled; at < filled + length; ++at) to[at] = to[at - back];  // The copy may overlap itself.
    }
    filled += length;
  }
  require(filled == size, kDamaged);
  return unpacked;
}

}  // namespace earcore::io
