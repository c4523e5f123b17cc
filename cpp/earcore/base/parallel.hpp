#pragma once

#include <cstddef>
#include <functional>

namespace earcore {

// Calls task(0) ... task(count - 1) on up to `threads` threads, the caller's among them, and rethrows a task's
// exception. The threads end with the call, so a fork finds none. Callers cut their work into tasks without
// regard to `threads`, which keeps results independent of it.
void parallel_for(size_t count, int threads, const std::function<void(size_t)>& task);

}  // namespace earcore
