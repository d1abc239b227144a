#include "storage/codecs/byte_strings.h"

#include "data/padded_view.h"

namespace spl::storage {

void write_string_offsets(Integers offsets, ByteWriter& out) {
  out.put<uint32_t>(static_cast<uint32_t>(offsets.back()));
  write_integers(offsets, Effort::Thorough, out);
}

void write_strings(const Column& texts, ByteWriter& out) {
  const size_t count = texts.size();
  Vector<int64_t> offsets(count + 1);
  offsets[0] = 0;
  for (size_t i = 0; i < count; ++i) offsets[i + 1] = offsets[i] + std::ssize(text_at(texts, i));
  write_string_offsets(offsets, out);
  std::byte* bytes = out.extend(static_cast<size_t>(offsets.back()));
  for (size_t i = 0; i < count; ++i) {
    const TextView& text = texts.data<TextView>()[i];
    if (text.is_inline()) {
      std::memcpy(bytes + offsets[i], text.bytes.data(), text.bytes.size());
    } else {
      std::memcpy(bytes + offsets[i], text.view().data(), static_cast<size_t>(offsets[i + 1] - offsets[i]));
    }
  }
}

Column text_column(Buffer* buffer, const std::byte* bytes, const uint32_t* offsets, size_t count) {
  Array<TextView> views(count);
  TextView* out = views.data();
  for (size_t i = 0; i < count; ++i) put_padded_view(bytes + offsets[i], offsets[i + 1] - offsets[i], out[i]);
  return Column::text(std::move(views), count, {}, make<TextHeap>(Ref<Buffer>(buffer)));
}

ByteStrings::ByteStrings(ByteReader& in, size_t count) : buffer_(in.buffer()) {
  const auto size = in.get<uint32_t>();
  offsets_ = {in, count + 1};
  bytes_ = in.take(size);
}

}  // namespace spl::storage
