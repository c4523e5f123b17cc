// A k-d tree for SIMD search: every leaf but the last is full, so its points fill registers, whether they are
// searched or are the queries. Nodes lie in depth-first order, so a walk needs no stack.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace earcore::kernels {

template <int Axes>
class KdTree {
 public:
  static constexpr int kLeafSize = 16;
  using Position = std::array<float, Axes>;

  struct Entry {
    Position position;
    int32_t id;
  };

  struct Node {
    Position low, high;
    int32_t first;  // Of its points.
    int32_t after;  // The next node that is not below it. Its first child, if any, follows it directly.
  };

  // Positions are finite.
  explicit KdTree(std::vector<Entry> entries) : size_(static_cast<int>(entries.size())) {
    if (entries.empty()) return;
    nodes_.reserve(2 * static_cast<size_t>(leaf_count()));
    build(entries, 0);
    const size_t padded = static_cast<size_t>(leaf_count()) * kLeafSize;
    ids_.resize(padded);
    for (auto& values : coordinates_) values.resize(padded);
    for (size_t index = 0; index < padded; ++index) {
      const Entry& entry = entries[std::min(index, entries.size() - 1)];
      ids_[index] = entry.id;
      for (int axis = 0; axis < Axes; ++axis) coordinates_[axis][index] = entry.position[axis];
    }
  }

  int size() const { return size_; }
  int leaf_count() const { return (size_ + kLeafSize - 1) / kLeafSize; }
  // In tree order. The last leaf is filled up with copies of its last point.
  const float* coordinates(int axis) const { return coordinates_[axis].data(); }
  int id(int index) const { return ids_[index]; }

  // Calls visit(leaf), in tree order, for each leaf that is `wanted`, as are all the nodes above it.
  template <typename Wanted, typename Visit>
  void walk(const Wanted& wanted, const Visit& visit) const {
    const int count = static_cast<int>(nodes_.size());
    for (int index = 0; index < count;) {
      const Node& node = nodes_[index];
      if (!wanted(node)) {
        index = node.after;
      } else if (node.after == ++index) {
        visit(node);
      }
    }
  }

  // A leaf near the position: the one reached by always taking the nearer child. The tree is not empty.
  const Node& leaf_near(const Position& position) const {
    int index = 0;
    while (nodes_[index].after != index + 1) {
      const int left = index + 1;
      const int right = nodes_[left].after;
      index = squared_gap(nodes_[left], position, position) <= squared_gap(nodes_[right], position, position) ? left
                                                                                                              : right;
    }
    return nodes_[index];
  }

  // Between a node's box and another.
  static float squared_gap(const Node& node, const Position& low, const Position& high) {
    float total = 0;
    for (int axis = 0; axis < Axes; ++axis) {
      const float gap = std::max(node.low[axis] - high[axis], low[axis] - node.high[axis]);
      total += gap * (gap + std::abs(gap));  // Zero for an overlap, with no branch.
    }
    return total / 2;
  }

 private:
  // Without branches, whose mispredictions take most of std::partition's time.
  template <typename Predicate>
  static size_t partition(std::span<Entry> entries, const Predicate& goes_first) {
    size_t count = 0;
    for (Entry& slot : entries) {
      const Entry entry = slot;
      const bool first = goes_first(slot);
      slot = entries[count];
      entries[count] = entry;
      count += first;
    }
    return count;
  }

  // Brings the `count` lowest along an axis to the front.
  static void select(std::span<Entry> entries, size_t count, int axis) {
    const auto key = [axis](const Entry& entry) { return entry.position[axis]; };
    constexpr int kRoundsBeforeFallback = 48;
    for (int round = 0; count != 0 && count != entries.size(); ++round) {
      if (round == kRoundsBeforeFallback) {
        std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(count), {}, key);
        return;
      }
      const size_t size = entries.size();
      const float a = key(entries[size / 6]), b = key(entries[size / 2]), c = key(entries[size * 5 / 6]);
      const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
      size_t front = partition(entries, [&](const Entry& entry) { return key(entry) < pivot; });
      if (front == 0) {
        front = partition(entries, [&](const Entry& entry) { return key(entry) <= pivot; });
        if (front >= count) return;
      }
      if (count <= front) {
        entries = entries.first(front);
      } else {
        entries = entries.subspan(front);
        count -= front;
      }
    }
  }

  void build(std::span<Entry> entries, int first) {
    Node node{entries[0].position, entries[0].position, first, 0};
    for (const Entry& entry : entries) {
      for (int axis = 0; axis < Axes; ++axis) {
        node.low[axis] = std::min(node.low[axis], entry.position[axis]);
        node.high[axis] = std::max(node.high[axis], entry.position[axis]);
      }
    }
    const size_t index = nodes_.size();
    nodes_.push_back(node);
    if (entries.size() > kLeafSize) {
      int widest = 0;
      for (int axis = 1; axis < Axes; ++axis) {
        if (node.high[axis] - node.low[axis] > node.high[widest] - node.low[widest]) widest = axis;
      }
      const size_t half = (entries.size() + kLeafSize - 1) / kLeafSize / 2 * kLeafSize;
      select(entries, half, widest);
      build(entries.first(half), first);
      build(entries.subspan(half), first + static_cast<int>(half));
    }
    nodes_[index].after = static_cast<int32_t>(nodes_.size());
  }

  int size_;
  std::vector<Node> nodes_;
  std::array<std::vector<float>, Axes> coordinates_;
  std::vector<int32_t> ids_;
};

}  // namespace earcore::kernels
