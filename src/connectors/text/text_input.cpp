#include "connectors/text/text_input.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "connectors/compression.h"
#include "connectors/text/append_mark.h"
#include "connectors/text/charset.h"

namespace spl {
namespace {

constexpr size_t kPiece = size_t{128} << 10;
constexpr size_t kTarMarkAt = 257;
constexpr std::string_view kTarMark = "ustar";

struct Descriptor {
  int number;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
};

std::shared_ptr<File> spool_pipe(Services& services, const std::string& path) {
  constexpr int kMillisBetweenCancelChecks = 100;
  const Descriptor pipe{open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (pipe.number < 0) fail("cannot open {}: {}", path, std::generic_category().message(errno));
  std::shared_ptr<File> copy = services.files.temporary(services.temp_folder);
  Vector<std::byte> piece(kPiece);
  for (uint64_t size = 0;;) {
    services.cancel.check();
    pollfd waiting{.fd = pipe.number, .events = POLLIN};
    if (poll(&waiting, 1, kMillisBetweenCancelChecks) <= 0) continue;
    const ssize_t count = read(pipe.number, piece.data(), piece.size());
    if (count == 0) return copy;
    if (count > 0) {
      copy->write(size, std::span(piece).first(static_cast<size_t>(count)));
      size += static_cast<size_t>(count);
    } else if (errno != EAGAIN && errno != EINTR) {
      fail("cannot read {}: {}", path, std::generic_category().message(errno));
    }
  }
}

void refuse_archives(std::string_view start, const std::string& path) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error(fmt::format("{} is a workbook or an archive, and not text", path),
                "Read a workbook with T or xlsimport.");
  }
  const bool is_tar = start.size() > kTarMarkAt && start.ends_with(kTarMark) && start[kTarMarkAt - 1] == 0;
  const bool is_bzip2 = start.starts_with("BZh") && start.find("1AY&SY") == 4;
  if (is_tar || is_bzip2 || start.starts_with("\xFD\x37zXZ")) {
    throw Error(fmt::format("{} is packed with {}", path,
                            is_tar     ? "tar"
                            : is_bzip2 ? "bzip2"
                                       : "xz"),
                "Unpack it first. Text in gzip or zstd is read as it is.");
  }
}

}  // namespace

TextInput::TextInput(Services& services, const std::string& path, std::string_view charset, uint64_t most)
    : name_(path) {
  std::error_code unknown;
  file_ = std::filesystem::is_fifo(path, unknown) ? spool_pipe(services, path)
                                                  : services.files.open(path, FileSystem::Access::Read);
  std::array<char, kTarMarkAt + kTarMark.size()> bytes{};
  const auto read_start = [&] {
    return std::string_view(bytes.data(), file_->read(0, std::as_writable_bytes(std::span(bytes))));
  };
  if (const Compression compression = compression_of(read_start()); compression != Compression::None)
    file_ = decompressed(services, *file_, compression);
  const std::string_view start = read_start();
  const ByteOrderMark mark = find_byte_order_mark(start);
  if (mark.size > 0) charset = mark.charset;
  charset_ = names_utf8(charset) ? kUtf8 : charset;
  begin_ = mark.size;
  size_ = std::max(committed_size(*file_), begin_) - begin_;
  if (charset_ == kUtf8) {
    refuse_archives(start, path);
    // UTF-16 with no byte-order mark would pass for UTF-8, but for its zero bytes.
    if (start.substr(0, std::min<uint64_t>(4, begin_ + size_)).find('\0') != std::string_view::npos)
      fail_on_charset(0);
  } else {
    transcode(services, most);
  }
}

TextInput::TextInput(std::string_view text)
    : name_("the text"), charset_(kUtf8), text_(text.begin(), text.end()), size_(text.size()) {}

void TextInput::transcode(Services& services, uint64_t most) {
  Transcoder transcoder(charset_, kUtf8);
  const std::shared_ptr<File> original = std::exchange(file_, services.files.temporary(services.temp_folder));
  uint64_t offset = std::exchange(begin_, 0);
  const uint64_t end = offset + std::exchange(size_, 0);
  Vector<char> piece(kPiece);
  Vector<char> converted;
  for (bool ended = false; !ended && offset < most; converted.clear()) {
    services.cancel.check();
    const size_t count = original->read(
        offset, std::as_writable_bytes(std::span(piece).first(std::min<uint64_t>(kPiece, end - offset))));
    ended = count < piece.size();
    std::string_view rest(piece.data(), count);
    const bool valid = transcoder.convert(rest, converted);
    if (ended) transcoder.flush(converted);
    file_->write(size_, std::as_bytes(std::span(converted)));
    size_ += converted.size();
    offset += count - rest.size();
    if (!valid || (ended && !rest.empty())) fail_on_charset(size_);
  }
}

void TextInput::read(uint64_t offset, std::span<char> into) const {
  if (!file_) {
    std::copy_n(text_.data() + offset, into.size(), into.data());
  } else if (file_->read(begin_ + offset, std::as_writable_bytes(into)) != into.size()) {
    fail("{} became shorter while it was being read", name_);
  }
}

void TextInput::skip(uint64_t size) {
  first_line_ = line_of(size);
  begin_ += size;
  size_ -= size;
}

std::string TextInput::place(uint64_t offset) const {
  return fmt::format("{}, line {}", name_, line_of(offset));
}

uint64_t TextInput::line_of(uint64_t offset) const {
  uint64_t line = first_line_;
  Vector<char> piece(kPiece + 1, 0);  // The first byte is the last of the piece before.
  for (uint64_t at = 0; at < offset; at += kPiece) {
    const size_t count = std::min<uint64_t>(kPiece, offset - at);
    read(at, std::span(piece).subspan(1, count));
    uint32_t ends = 0;
    for (size_t i = 1; i <= count; ++i) {
      ends += static_cast<uint32_t>((piece[i] == '\r') | ((piece[i] == '\n') & (piece[i - 1] != '\r')));
    }
    line += ends;
    piece[0] = piece[count];
  }
  return line;
}

void TextInput::fail_on_charset(uint64_t offset) const {
  throw Error(fmt::format("{}: this is not {} text", place(offset), charset_),
              fmt::format(R"(Name the file's character set, as in file("{}":"windows-1252"), )"
                          "or with GBK, Shift_JIS or UTF-16LE.",
                          std::filesystem::path(name_).filename().string()));
}

}  // namespace spl
