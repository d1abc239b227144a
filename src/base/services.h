// What a session lends to the code that works for it. Threads share it.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "base/cancel.h"
#include "base/file.h"

namespace spl {

class Workers;

// Running totals for the profile. Add to them once for a morsel or a read, not for each row.
struct Counters {
  std::atomic<uint64_t> rows_read = 0;
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<uint64_t> blocks_skipped = 0;
  // How much of the source now being read has been handed out, from 0 to 1. Negative when unknown.
  std::atomic<double> progress = -1;
};

struct Services {
  FileSystem& files;
  Workers& workers;
  std::string temp_folder;
  size_t batch_rows = 8192;  // A power of two, 8,192 at most. Tests make it tiny.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  CancelToken cancel;
  Counters counters;
};

}  // namespace spl
