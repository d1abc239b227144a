#include "connectors/compression.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/error.h"

namespace spl {
namespace {

constexpr size_t kPiece = size_t{256} << 10;

struct Step {
  size_t taken;
  size_t given;
  bool is_whole;  // A member or frame ends here.
};

// `expand` moves some of its input to its output, or gives nothing if the input is damaged.
using Expand = std::function<std::optional<Step>(std::span<uint8_t> in, std::span<uint8_t> out)>;

std::shared_ptr<File> expanded(Services& services, const File& file, const Expand& expand) {
  std::shared_ptr<File> copy = services.files.temporary(services.temp_folder);
  Vector<uint8_t> in(kPiece);
  Vector<uint8_t> out(kPiece);
  std::span<uint8_t> rest;
  uint64_t offset = 0;
  uint64_t size = 0;
  for (bool is_whole = false;;) {
    services.cancel.check();
    if (rest.empty()) rest = std::span(in).first(file.read(offset, std::as_writable_bytes(std::span(in))));
    if (rest.empty() && is_whole) return copy;
    const std::optional<Step> step = expand(rest, out);
    if (!step || (step->taken + step->given == 0 && !step->is_whole)) {
      throw Error(fmt::format("{} is {} near byte {}", file.path(), step ? "cut short" : "damaged", offset),
                  "Get another copy of it.");
    }
    copy->write(size, std::as_bytes(std::span(out).first(step->given)));
    size += step->given;
    offset += step->taken;
    rest = rest.subspan(step->taken);
    is_whole = step->is_whole;
  }
}

Vector<char> gzip_member(Vector<char>& text) {
  constexpr size_t kOverhead = 1024;
  Vector<char> packed(text.size() + text.size() / 8 + kOverhead);
  Vector<uint8_t> work(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->level = 1;
  stream->level_buf = work.data();
  stream->level_buf_size = static_cast<uint32_t>(work.size());
  stream->next_in = reinterpret_cast<uint8_t*>(text.data());
  stream->avail_in = static_cast<uint32_t>(text.size());
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = static_cast<uint32_t>(packed.size());
  if (packed.size() > UINT32_MAX || isal_deflate_stateless(stream.get()) != COMP_OK)
    fail("these rows are too long for gzip");
  packed.resize(stream->total_out);
  return packed;
}

Vector<char> zstd_frame(const Vector<char>& text) {
  Vector<char> packed(ZSTD_compressBound(text.size()));
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!state) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_checksumFlag, 1);
  const size_t size = ZSTD_compress2(state.get(), packed.data(), packed.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0) fail("zstd failed: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

}  // namespace

Compression compression_of(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::Gzip;
  // pzstd starts with a frame that is to be skipped.
  const bool is_skippable =
      start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
  return is_skippable || start.starts_with("\x28\xB5\x2F\xFD") ? Compression::Zstd : Compression::None;
}

std::shared_ptr<File> decompressed(Services& services, const File& file, Compression compression) {
  if (compression == Compression::Zstd) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!state) throw std::bad_alloc();
    return expanded(services, file,
                    [&](std::span<uint8_t> in, std::span<uint8_t> out) -> std::optional<Step> {
                      ZSTD_inBuffer from{in.data(), in.size(), 0};
                      ZSTD_outBuffer to{out.data(), out.size(), 0};
                      const size_t left = ZSTD_decompressStream(state.get(), &to, &from);
                      if (ZSTD_isError(left) != 0) return std::nullopt;
                      return Step{from.pos, to.pos, left == 0};
                    });
  }
  const auto state = std::make_unique<inflate_state>();
  state->block_state = ISAL_BLOCK_FINISH;
  return expanded(services, file, [&](std::span<uint8_t> in, std::span<uint8_t> out) -> std::optional<Step> {
    if (state->block_state == ISAL_BLOCK_FINISH) {
      isal_inflate_init(state.get());
      state->crc_flag = ISAL_GZIP;
    }
    state->next_in = in.data();
    state->avail_in = static_cast<uint32_t>(in.size());
    state->next_out = out.data();
    state->avail_out = static_cast<uint32_t>(out.size());
    if (isal_inflate(state.get()) < 0) return std::nullopt;
    return Step{in.size() - state->avail_in, out.size() - state->avail_out,
                state->block_state == ISAL_BLOCK_FINISH};
  });
}

Vector<char> compressed(Vector<char> text, Compression compression) {
  if (compression == Compression::None) return text;
  return compression == Compression::Gzip ? gzip_member(text) : zstd_frame(text);
}

}  // namespace spl
