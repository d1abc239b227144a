// Text with many distinct values: the head is a SymbolTable, and a block holds each row's codes.
#include "data/column_blend.h"
#include "kernels/bitmaps.h"
#include "kernels/masks.h"
#include "storage/codecs/byte_strings.h"
#include "storage/codecs/codec.h"
#include "storage/codecs/symbol_search.h"

namespace spl::storage {
namespace {

class SymbolTextEncoder final : public Encoder {
 public:
  SymbolTextEncoder(Column texts, SymbolMatcher matcher)
      : texts_(std::move(texts)), matcher_(std::move(matcher)) {}

  void write_head(ByteWriter& out) const override {
    const SymbolTable& table = matcher_.table();
    out.put<uint8_t>(static_cast<uint8_t>(table.size));
    for (size_t code = 0; code < table.size; ++code) {
      out.put<uint8_t>(table.lengths[code]);
      out.put_bytes(std::as_bytes(std::span(&table.words[code], 1)).first(table.lengths[code]));
    }
  }

  void write_block(size_t begin, size_t count, ByteWriter& out) const override {
    Vector<std::string_view> texts(count);
    for (size_t i = 0; i < count; ++i) texts[i] = text_at(texts_, begin + i);
    ByteWriter codes;
    write_string_offsets(matcher_.compress(texts, codes), out);
    out.put_bytes(codes.bytes());
  }

 private:
  Column texts_;
  SymbolMatcher matcher_;
};

class SymbolTextDecoder final : public Decoder {
 public:
  SymbolTextDecoder(ByteReader& head, CodecContext /*context*/) {
    table_.size = head.get<uint8_t>();
    for (size_t code = 0; code < table_.size; ++code) {
      const uint8_t length = table_.lengths[code] = head.get<uint8_t>();
      require_format(length <= SymbolTable::kLongestSymbol);
      std::memcpy(&table_.words[code], head.take(length).data(), length);
    }
  }

  void open_block(ByteReader& in, size_t rows) override { strings_ = {in, rows_ = rows}; }

  [[nodiscard]] Column read(size_t begin, size_t count, const uint8_t* active) const override {
    const Array<uint32_t> offsets = strings_.offsets(begin, count);
    const size_t code_count = offsets[count] - offsets[0];
    const bool is_sparse = active != nullptr && kernels::count_set(active, count) < count / 2;
    constexpr size_t kMostCodesAtOnce = size_t{512} << 10;
    if (is_sparse || code_count > kMostCodesAtOnce) {
      const Vector<uint32_t> rows = rows_set(active != nullptr ? active : Mask(count, 1).data(), count);
      return rows.empty() ? Column::constant(Value(std::string_view()), count)
                          : spread(expand_rows(offsets.data(), rows, 0), active, count);
    }

    // One loop over many rows' codes has no row ends to mispredict. Their positions stay in the cache.
    constexpr size_t kRowsAtOnce = 128;
    const Array<std::byte> text(code_count * SymbolTable::kLongestSymbol);
    Vector<uint32_t> positions;
    uint32_t size = 0;
    for (size_t row = 0; row < count; row += kRowsAtOnce) {
      const size_t end = std::min(row + kRowsAtOnce, count);
      const uint32_t first = offsets[row];
      const size_t codes = offsets[end] - first;
      if (positions.size() <= codes) positions.resize(codes + 1);
      positions[codes] =
          expand({strings_.bytes() + first, codes}, text.data() + size,
                 [to = positions.data()](size_t code, uint32_t position) { to[code] = position; });
      for (size_t i = row; i < end; ++i) offsets[i] = size + positions[offsets[i] - first];
      size += positions[codes];
    }
    offsets[count] = size;
    return text_column(text.buffer(), text.data(), offsets.data(), count);
  }

  [[nodiscard]] Column pick(Picks rows) const override {
    return expand_rows(strings_.offsets(rows.front(), rows.back() + 1 - rows.front()).data(), rows,
                       rows.front());
  }

  Sifted sift(const Sieve& sieve, uint64_t* marks) override {
    constexpr size_t kSearchedPerDecoded = 16;  // Rows that are searched in the time that one is decoded.
    if (sieve.needles.empty()) return Sifted::Nothing;
    if (std::exchange(sieve_, sieve.id()) != sieve.id()) {
      searches_.clear();
      for (const std::string& needle : sieve.needles) searches_.emplace_back(table_, needle);
    }
    const Array<uint32_t> offsets = strings_.offsets(0, rows_);
    require_format(offsets[0] == 0);
    const size_t words = kernels::bitmap_words(rows_);
    std::fill_n(marks, words, ~uint64_t{0});
    for (const SymbolSearch& search : searches_) {
      search.narrow(strings_.bytes(), {offsets.data(), rows_ + 1}, marks);
      if (kernels::count_bits(marks, words) * kSearchedPerDecoded < rows_) break;
    }
    return Sifted::Candidates;
  }

 private:
  // Calls `note(code's index, position in out)` for every byte of the codes. Returns the size of the text.
  template <class Note>
  uint32_t expand(Bytes codes, std::byte* out, Note note) const {
    constexpr size_t kAtOnce = 8;
    static_assert(SymbolTable::kEscape == 0xFF);
    const uint64_t* words = table_.words.data();
    const uint8_t* lengths = table_.lengths.data();
    size_t size = 0;
    const auto put = [&](size_t i) {
      const auto code = static_cast<uint8_t>(codes[i]);
      note(i, static_cast<uint32_t>(size));
      std::memcpy(out + size, words + code, sizeof(uint64_t));
      size += lengths[code];
      return code;
    };
    for (size_t i = 0; i < codes.size();) {
      if (uint64_t next = 0; i + kAtOnce <= codes.size()) {
        std::memcpy(&next, &codes[i], sizeof next);
        if (((~next - 0x0101'0101'0101'0101) & next & 0x8080'8080'8080'8080) == 0) {
#pragma GCC unroll 8
          for (size_t k = 0; k < kAtOnce; ++k) put(i + k);
          i += kAtOnce;
          continue;
        }
      }
      for (const size_t end = std::min(i + kAtOnce, codes.size()); i < end; ++i) {
        if (put(i) != SymbolTable::kEscape || i + 1 == codes.size()) continue;
        note(++i, static_cast<uint32_t>(size));
        out[size++] = codes[i];
      }
    }
    return static_cast<uint32_t>(size);
  }

  // At least the size of the text, and close to it when that matters.
  [[nodiscard]] size_t room_for(Bytes codes) const {
    constexpr size_t kFewCodes = 32;
    if (codes.size() <= kFewCodes) return codes.size() * SymbolTable::kLongestSymbol;
    size_t size = 0;
    for (const std::byte code : codes)
      size += std::max<size_t>(table_.lengths[static_cast<uint8_t>(code)], 1);
    return size;
  }

  // `offsets` start at row `first`.
  Column expand_rows(const uint32_t* offsets, Picks rows, uint32_t first) const {
    const auto codes_of = [&](uint32_t row) {
      return Bytes(strings_.bytes() + offsets[row - first], offsets[row - first + 1] - offsets[row - first]);
    };
    size_t room = 0;
    for (const uint32_t row : rows) room += room_for(codes_of(row));
    require_format(room <= UINT32_MAX);
    const Array<std::byte> text(room);
    const Array<uint32_t> ends(rows.size() + 1);
    ends[0] = 0;
    for (size_t i = 0; i < rows.size(); ++i)
      ends[i + 1] = ends[i] + expand(codes_of(rows[i]), text.data() + ends[i], [](size_t, uint32_t) {});
    return text_column(text.buffer(), text.data(), ends.data(), rows.size());
  }

  SymbolTable table_;
  ByteStrings strings_;
  size_t rows_ = 0;
  uint64_t sieve_ = 0;
  std::vector<SymbolSearch> searches_;  // For the needles of that sieve.
};

// Pieces of text from all over the column. Empty if there is too little text to pay for a table.
Vector<std::string_view> sample_of(const Column& texts) {
  constexpr size_t kLeastBytes = size_t{8} << 10;
  constexpr size_t kSampleBytes = size_t{16} << 10;
  constexpr size_t kLongestPiece = 512;
  constexpr size_t kMostPieces = 16'384;
  size_t total = 0;
  for (size_t row = 0; row < texts.size() && total < 4 * kSampleBytes; ++row)
    total += text_at(texts, row).size();
  Vector<std::string_view> sample;
  if (total < kLeastBytes) return sample;
  uint64_t random = 0;
  for (size_t taken = 0, tries = 0; taken < std::min(total / 4, kSampleBytes) && tries < kMostPieces;
       ++tries) {
    random += 0x9E37'79B9'7F4A'7C15;
    std::string_view text = text_at(texts, (random >> 32) * texts.size() >> 32);
    if (text.size() > kLongestPiece)
      text = text.substr(random % (text.size() - kLongestPiece), kLongestPiece);
    if (!text.empty()) sample.push_back(text);
    taken += text.size();
  }
  return sample;
}

std::unique_ptr<Encoder> plan(const Column& column, CodecContext context) {
  if (column.type() != Type::String || context.effort() == Effort::Quick) return nullptr;
  const Vector<std::string_view> sample = sample_of(column);
  if (sample.empty()) return nullptr;
  SymbolMatcher matcher(sample);
  size_t plain_size = 0;
  for (const std::string_view text : sample) plain_size += text.size();
  ByteWriter codes;
  matcher.compress(sample, codes);
  if (codes.size() > plain_size / 8 * 7) return nullptr;
  return std::make_unique<SymbolTextEncoder>(column, std::move(matcher));
}

}  // namespace

const Codec kSymbolTextCodec = {plan, open_decoder<SymbolTextDecoder>};

}  // namespace spl::storage
