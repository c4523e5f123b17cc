#include "earcore/io/png.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "earcore/base/error.hpp"
#include "earcore/io/unpack.hpp"

namespace earcore::io {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n";
constexpr size_t kHeaderBytes = 13;
constexpr size_t kChunkFrameBytes = 12;
constexpr size_t kPixelBytes = 2;

// The pixels that one pass over the image holds.
struct Pass {
  size_t left, top, column_step, row_step;

  size_t columns(size_t width) const { return (width + column_step - 1 - left) / column_step; }
  size_t rows(size_t width, size_t height) const {
    return columns(width) == 0 ? 0 : (height + row_step - 1 - top) / row_step;
  }
};

constexpr std::array<Pass, 1> kWhole{{{0, 0, 1, 1}}};
constexpr std::array<Pass, 7> kAdam7{
    {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}};

uint32_t big_endian_at(std::string_view bytes, size_t at) {
  uint32_t value = 0;
  for (const char byte : bytes.substr(at, 4)) value = value << 8U | static_cast<uint8_t>(byte);
  return value;
}

struct Chunks {
  std::string_view header;
  std::string packed_rows;
};

Chunks read_chunks(std::string_view file) {
  require(file.starts_with(kSignature), "it is not a PNG file");
  file.remove_prefix(kSignature.size());
  Chunks chunks;
  chunks.packed_rows.reserve(file.size());
  for (std::string_view type; type != "IEND";) {
    const size_t length = big_endian_at(file, 0);
    require(file.size() >= length + kChunkFrameBytes, "the PNG is cut short");
    type = file.substr(4, 4);
    if (type == "IHDR" || type == "IDAT") {
      require(libdeflate_crc32(0, &file[4], length + 4) == big_endian_at(file, length + 8),
              "the PNG is damaged: a checksum is wrong");
    }
    if (type == "IHDR") chunks.header = file.substr(8, length);
    if (type == "IDAT") chunks.packed_rows += file.substr(8, length);
    file.remove_prefix(length + kChunkFrameBytes);
  }
  require(chunks.header.size() == kHeaderBytes, "the PNG is damaged: it has no header");
  return chunks;
}

// Paeth's choice among three neighbours, as two comparisons that do not branch.
int paeth(int left, int above, int corner) {
  const int threshold = 3 * corner - above - left;
  const int low = std::min(left, above), high = std::max(left, above);
  const int low_or_corner = high <= threshold ? low : corner;
  return threshold <= low ? high : low_or_corner;
}

template <typename Predict>
void undo(uint8_t* __restrict row, const uint8_t* __restrict above, size_t bytes, Predict predict) {
  std::array<int, kPixelBytes> left{}, corner{};
  for (size_t at = 0; at < bytes; at += kPixelBytes) {
    for (size_t byte = 0; byte < kPixelBytes; ++byte) {
      left[byte] = static_cast<uint8_t>(row[at + byte] + predict(left[byte], above[at + byte], corner[byte]));
      corner[byte] = above[at + byte];
      row[at + byte] = static_cast<uint8_t>(left[byte]);
    }
  }
}

void undo_filter(uint8_t filter, uint8_t* __restrict row, const uint8_t* __restrict above, size_t bytes) {
  require(filter <= 4, "the PNG is damaged: a row has an unknown filter");
  if (filter == 1) undo(row, above, bytes, [](int left, int, int) { return left; });
  if (filter == 2) std::transform(row, row + bytes, above, row, [](uint8_t step, uint8_t up) { return step + up; });
  if (filter == 3) undo(row, above, bytes, [](int left, int up, int) { return (left + up) / 2; });
  if (filter == 4) undo(row, above, bytes, [](int left, int up, int corner) { return paeth(left, up, corner); });
}

void store_row(const uint8_t* __restrict row, size_t columns, size_t step, uint16_t* __restrict to) {
  for (size_t x = 0; x < columns; ++x) to[x * step] = static_cast<uint16_t>(row[2 * x] * 256 + row[2 * x + 1]);
}

}  // namespace

Image<uint16_t> decode_depth_png(std::string_view file, size_t max_pixels) {
  const auto [header, packed_rows] = read_chunks(file);
  const size_t width = big_endian_at(header, 0), height = big_endian_at(header, 4);
  require(width > 0 && height > 0 && width * height <= max_pixels, "the PNG has no pixels, or more than the limit");
  require(header.substr(8, 4) == std::string_view("\x10\0\0\0", 4), "the PNG is not 16-bit grey");
  const auto passes = header[12] == 0 ? std::span<const Pass>(kWhole) : std::span<const Pass>(kAdam7);

  size_t size = 0;
  for (const Pass& pass : passes) size += pass.rows(width, height) * (1 + kPixelBytes * pass.columns(width));
  const Buffer rows = unpack_zlib(packed_rows, size);

  Image<uint16_t> image(static_cast<int>(width), static_cast<int>(height));
  const std::vector<uint8_t> blank(kPixelBytes * width);
  uint8_t* next = rows.bytes().data();
  for (const Pass& pass : passes) {
    const size_t columns = pass.columns(width);
    const uint8_t* above = blank.data();
    for (size_t y = 0; y < pass.rows(width, height); ++y) {
      uint8_t* row = next + 1;
      undo_filter(*next, row, above, kPixelBytes * columns);
      uint16_t* to = &image.pixels[(pass.top + y * pass.row_step) * width + pass.left];
      if (pass.column_step == 1) {
        store_row(row, columns, 1, to);  // The constant step lets this vectorise.
      } else {
        store_row(row, columns, pass.column_step, to);
      }
      above = row;
      next = row + kPixelBytes * columns;
    }
  }
  return image;
}

}  // namespace earcore::io
