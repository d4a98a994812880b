#include "io/os/clock.h"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace evenkeel::io {

namespace {

template <typename Source>
double seconds_on() {
  return std::chrono::duration<double>(Source::now().time_since_epoch()).count();
}

}  // namespace

double SystemClock::now() const {
  static const double offset = wall() - seconds_on<std::chrono::steady_clock>();
  return offset + seconds_on<std::chrono::steady_clock>();
}

double SystemClock::wall() const { return seconds_on<std::chrono::system_clock>(); }

void SystemClock::sleep(double seconds) {
  poll(nullptr, 0, static_cast<int>(std::ceil(std::clamp(seconds * 1000, 0.0, 1e9))));
}

}  // namespace evenkeel::io
