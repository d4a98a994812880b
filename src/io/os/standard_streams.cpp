#include "io/os/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

namespace evenkeel::io {

void open_closed_standard_streams() {
  // Each call takes the lowest number that is free.
  int number = 0;
  while (number >= 0 && number <= STDERR_FILENO) number = open("/dev/null", O_RDWR);
  if (number >= 0) close(number);
}

}  // namespace evenkeel::io
