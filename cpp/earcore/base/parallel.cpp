#include "earcore/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace earcore {

void parallel_for(size_t count, int threads, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) task(index);
  };
  std::vector<std::future<void>> others;
  for (size_t n = 1; n < std::min<size_t>(count, std::max(threads, 1)); ++n) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& other : others) other.get();
}

}  // namespace earcore
