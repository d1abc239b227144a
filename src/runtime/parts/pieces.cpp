#include "runtime/parts/pieces.h"

#include "base/checksum.h"
#include "data/blob.h"
#include "expr/field_list.h"
#include "runtime/session.h"
#include "storage/packed_columns.h"

namespace spl::parts {
namespace {

// No form is kept from one version to the next.
constexpr std::string_view kSeal = "Esplanade " ESPLANADE_VERSION;
constexpr size_t kSealSize = sizeof(uint32_t) + kSeal.size();

}  // namespace

storage::ByteWriter sealed(const storage::ByteWriter& body) {
  storage::ByteWriter out;
  out.put_bytes(std::as_bytes(std::span(kSeal)));
  out.put<uint32_t>(crc32c(body.bytes()));
  out.put_bytes(body.bytes());
  return out;
}

Unsealed::Unsealed(std::string_view bytes) : data_(bytes.size()), size_(bytes.size()) {
  std::ranges::copy(std::as_bytes(std::span(bytes)), data_.data());
  uint32_t checksum = 0;
  if (size_ >= kSealSize) std::memcpy(&checksum, bytes.data() + kSeal.size(), sizeof checksum);
  if (size_ < kSealSize || !bytes.starts_with(kSeal) || checksum != crc32c(reader().rest()))
    throw UsageError(fmt::format("these bytes are no plan or piece of {}", kSeal),
                     "Every machine needs the same version.");
}

storage::ByteReader Unsealed::reader() const {
  return {data_.buffer(), {data_.data() + kSealSize, size_ - kSealSize}};
}

Value Piece::pack(storage::Pins& pins) const {
  storage::ByteWriter body;
  body.put<Kind>(kind);
  body.put<uint32_t>(part);
  body.put<uint32_t>(number);
  body.put<uint64_t>(weight);
  for (const Column& column : columns) storage::pack_column(column, pins, body);
  const storage::ByteWriter out = sealed(body);
  return blob_of({reinterpret_cast<const char*>(out.bytes().data()), out.size()});
}

Piece Piece::unpack(const Value& blob, storage::Pins& pins) {
  if (blob.as_object<Blob>() == nullptr) fail_expected("the bytes of a piece", blob);
  const Unsealed body(blob.as_object<Blob>()->bytes());
  storage::ByteReader in = body.reader();
  Piece piece{in.get<Kind>(), in.get<uint32_t>(), in.get<uint32_t>(), in.get<uint64_t>()};
  while (!in.rest().empty()) piece.columns.push_back(storage::unpack_column(in, pins));
  return piece;
}

Column column_of(const Error& error) {
  Column failure;
  for (const std::string& text : {error.cause, error.remedy, error.script, error.cell, error.cell_text})
    failure.push_back(Value(text));
  if (error.span) {
    failure.push_back(Value(int64_t{error.span->begin}));
    failure.push_back(Value(int64_t{error.span->end}));
  }
  return failure;
}

Error error_in(const Column& failure) {
  Error error("");
  size_t row = 0;
  for (std::string* text : {&error.cause, &error.remedy, &error.script, &error.cell, &error.cell_text})
    *text = failure.get(row++).as_text();
  if (row < failure.size()) {
    error.span = {static_cast<uint32_t>(failure.get(row).as_integer()),
                  static_cast<uint32_t>(failure.get(row + 1).as_integer())};
  }
  return error;
}

void PieceTable::add(int32_t bucket, const Value& bytes) {
  const std::lock_guard lock(mutex_);
  buckets_.push_back(Value(bucket));
  bytes_.push_back(bytes);
}

Value PieceTable::finish() {
  return table_of(store_of(make<Schema>(std::vector{Symbol("bucket"), Symbol("bytes")}), {buckets_, bytes_},
                           bytes_.size()));
}

Column bytes_in(const Column& records) {
  return records.size() == 0 ? Column() : fields_of(records, Schema({Symbol("bytes")}))[0];
}

}  // namespace spl::parts
