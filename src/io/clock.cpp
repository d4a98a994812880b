#include "io/clock.h"

#include <poll.h>

#include <algorithm>
#include <cmath>

namespace evenkeel::io {

double SystemClock::now() const {
  return std::chrono::duration<double>(wall_.time_since_epoch() + (std::chrono::steady_clock::now() - start_))
      .count();
}

void SystemClock::sleep(double seconds) {
  poll(nullptr, 0, static_cast<int>(std::ceil(std::clamp(seconds * 1000, 0.0, 1e9))));
}

}  // namespace evenkeel::io
