#include "connectors/text/append_mark.h"

#include <fmt/core.h>

#include <charconv>

namespace spl {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kLead = "\0\nAn append by spl is not finished. The text ends at byte "sv;
constexpr size_t kDigits = 20;
constexpr size_t kMarkSize = kLead.size() + kDigits + 1;

}  // namespace

uint64_t committed_size(const File& file) {
  constexpr int kTries = 3;
  for (int tries = 1;; ++tries) {
    const uint64_t size = file.size();
    if (size < kMarkSize) return size;
    std::string tail(kMarkSize, ' ');
    const bool is_whole = file.read(size - kMarkSize, std::as_writable_bytes(std::span(tail))) == kMarkSize;
    if (uint64_t end = 0; is_whole && tail.starts_with(kLead)) {
      const std::errc fault = std::from_chars(&tail[kLead.size()], &tail.back(), end).ec;
      if (fault == std::errc() && end <= size - kMarkSize) return end;
    }
    // The mark may have been cut off meanwhile.
    if (file.size() == size || tries == kTries) return size;
  }
}

void append_whole(File& file, uint64_t old_size, uint64_t new_size, const std::function<void()>& write) {
  // The mark costs two more syncs, and would disturb those who follow a log.
  constexpr uint64_t kLongestUnmarked = uint64_t{64} << 10;
  try {
    if (new_size - old_size > kLongestUnmarked) {
      const std::string mark = fmt::format("{}{:0{}}\n", kLead, old_size, kDigits);
      file.write(new_size, std::as_bytes(std::span(mark)));
      file.sync();
      write();
      file.sync();
      file.truncate(new_size);
    } else {
      write();
    }
    file.sync();
  } catch (...) {
    file.truncate(old_size);
    throw;
  }
}

}  // namespace spl
