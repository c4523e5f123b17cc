#include "earcore/papers/components.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <iterator>
#include <numbers>

namespace earcore::papers {
namespace {

// The pixels [first, last) of one row. Runs that touch are joined in a tree, whose root is the first of them.
struct Run {
  int y, first, last;
  size_t parent;
};

size_t root_of(std::vector<Run>& runs, size_t run) {
  while (runs[run].parent != run) run = runs[run].parent = runs[runs[run].parent].parent;
  return run;
}

std::vector<Run> joined_runs(Mask mask) {
  std::vector<Run> runs;
  size_t above = 0;
  for (int y = 0; y < mask.height; ++y) {
    const size_t row_start = runs.size();
    const uint8_t* row = mask.row(y);
    const uint8_t* end = row + mask.width;
    const auto next_set = [&](const uint8_t* from) { return std::find_if(from, end, [](uint8_t on) { return on; }); };
    for (const uint8_t* first = next_set(row); first != end; first = next_set(row + runs.back().last)) {
      const Run run{y, static_cast<int>(first - row), static_cast<int>(std::find(first, end, 0) - row), runs.size()};
      runs.push_back(run);
      while (above < row_start && runs[above].last < run.first) ++above;
      for (size_t other = above; other < row_start && runs[other].first <= run.last; ++other) {
        const size_t theirs = root_of(runs, other);
        const size_t ours = root_of(runs, runs.size() - 1);
        runs[std::max(theirs, ours)].parent = std::min(theirs, ours);
      }
    }
    above = row_start;
  }
  return runs;
}

class Moments {
 public:
  void add(const Run& run) {
    const double length = run.last - run.first;
    const double x = 0.5 * (run.first + run.last - 1);
    const double y = run.y;
    area_ += length;
    x_ += length * x;
    y_ += length * y;
    xx_ += length * (x * x + (length * length - 1) / 12);
    xy_ += length * x * y;
    yy_ += length * y * y;
    box_ = {std::min(box_[0], run.first), std::min(box_[1], run.y), std::max(box_[2], run.last - 1), run.y};
  }

  // Equations 4 to 8, in which y points up.
  Component component() const {
    const double a_minus_c = xx_ - yy_ - (x_ * x_ - y_ * y_) / area_;
    const double angle = 0.5 * std::atan2(2 * (x_ * y_ / area_ - xy_), a_minus_c);
    const auto single = [](double value) { return static_cast<float>(value); };
    return {
        single(area_),   single(x_ / area_), single(y_ / area_), single(angle < 0 ? angle + std::numbers::pi : angle),
        single(box_[0]), single(box_[1]),    single(box_[2]),    single(box_[3])};
  }

 private:
  double area_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
  std::array<int, 4> box_{INT_MAX, INT_MAX, 0, 0};
};

}  // namespace

Labelling label(Mask mask) {
  std::vector<Run> runs = joined_runs(mask);
  Labelling result{Image<int32_t>(mask.width, mask.height), {}};
  std::vector<Moments> moments;
  for (size_t index = 0; index < runs.size(); ++index) {
    const Run& root = runs[root_of(runs, index)];
    const Run& run = runs[index];
    if (&root == &run) moments.emplace_back();
    const auto number = &root == &run ? static_cast<int32_t>(moments.size()) : result.labels(root.first, root.y);
    std::fill(result.labels.row(run.y) + run.first, result.labels.row(run.y) + run.last, number);
    moments[number - 1].add(run);
  }
  std::ranges::transform(moments, std::back_inserter(result.components), &Moments::component);
  return result;
}

Image<uint8_t> dilate(Mask mask, int radius) {
  Image<uint8_t> result(mask.width, mask.height);
  const int width = mask.width;
  std::vector<uint8_t> padded(width + 2 * std::max(radius, 0));
  for (int y = 0; y < mask.height; ++y) {
    std::ranges::fill(padded, 0);
    for (int row = std::max(y - radius, 0); row < std::min(y + radius + 1, mask.height); ++row) {
      const uint8_t* from = mask.row(row);
      uint8_t* to = padded.data() + radius;
      for (int x = 0; x < width; ++x) to[x] |= from[x];
    }
    for (int shift = 0; shift <= 2 * radius; ++shift) {
      const uint8_t* from = padded.data() + shift;
      uint8_t* to = result.row(y);
      for (int x = 0; x < width; ++x) to[x] |= from[x];
    }
  }
  return result;
}

}  // namespace earcore::papers
