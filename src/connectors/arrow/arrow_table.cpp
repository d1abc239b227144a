#include "connectors/arrow/arrow_table.h"

#include "base/workers.h"
#include "connectors/arrow/arrow_columns.h"
#include "data/absorb.h"
#include "data/column_assembler.h"
#include "data/distinct_names.h"
#include "data/sequence.h"

namespace spl {

ArrowStreamReader::ArrowStreamReader(ArrowArrayStream& stream) {
  if (stream.release == nullptr) fail("the Arrow stream has been released");
  stream_ = {new ArrowArrayStream(std::exchange(stream, {})), [](ArrowArrayStream* own) {
               own->release(own);
               delete own;
             }};
  check(stream_->get_schema(stream_.get(), &type_.type));
}

void ArrowStreamReader::check(int status) const {
  if (status == 0) return;
  const char* cause = stream_->get_last_error(stream_.get());
  fail("the Arrow stream failed: {}", cause != nullptr ? cause : std::strerror(status));
}

std::shared_ptr<ArrowData> ArrowStreamReader::next() {
  const auto batch = std::make_shared<ArrowData>();
  check(stream_->get_next(stream_.get(), &batch->array));
  return batch->array.release != nullptr ? batch : nullptr;
}

ArrowTable::ArrowTable(ArrowArrayStream& stream) {
  ArrowStreamReader reader(stream);
  type_.type = reader.take_type();
  bool has_fields = std::string_view(type_.type.format) == "+s";
  while (const std::shared_ptr<ArrowData> owner = reader.next()) {
    ArrowArray& array = owner->array;
    if (array.length == 0) continue;
    has_fields = has_fields && (array.null_count == 0 || array.buffers[0] == nullptr);
    chunks_.push_back({&array, Buffer::lent_by(owner), size_});
    size_ += static_cast<size_t>(array.length);
    if (size_ > kMostRowsInMemory) fail("a table may have {} records at most", kMostRowsInMemory);
  }
  std::vector<std::string> names;
  for (int64_t i = 0; has_fields && i < type_.type.n_children; ++i)
    names.emplace_back(type_.type.children[i]->name != nullptr ? type_.type.children[i]->name : "");
  if (has_fields) schema_ = make<Schema>(distinct_names(names));
  columns_.resize(has_fields ? names.size() : 1);
}

Column ArrowTable::convert(Services& services, size_t field) const {
  constexpr size_t kPieceRows = 65'536;
  const ArrowSchema& type = schema_ ? *type_.type.children[field] : type_.type;
  const TimestampWarnings warnings(services, fmt::format("column {}", type.name != nullptr ? type.name : ""));
  const auto rows = [&](const Chunk& chunk, size_t first, size_t count) {
    const size_t offset = schema_ ? static_cast<size_t>(chunk.array->offset) : 0;
    return from_arrow(type, schema_ ? *chunk.array->children[field] : *chunk.array, offset + first, count,
                      warnings, chunk.lender);
  };
  const std::string_view format = type.format;
  const bool is_shared = format == "i" || format == "l" || format == "g" || format == "tdD";
  if (format[0] == '+' || type.dictionary != nullptr || (is_shared && chunks_.size() == 1)) {
    Column whole;
    for (const Chunk& chunk : chunks_) {
      Column piece = rows(chunk, 0, static_cast<size_t>(chunk.array->length));
      chunks_.size() == 1 ? static_cast<void>(whole = std::move(piece)) : absorb(whole, std::move(piece));
    }
    settle(whole);
    return whole;
  }
  std::vector<std::pair<const Chunk*, size_t>> pieces;
  for (const Chunk& chunk : chunks_) {
    for (size_t first = 0; first < static_cast<size_t>(chunk.array->length); first += kPieceRows)
      pieces.emplace_back(&chunk, first);
  }
  ColumnAssembler assembler(size_);
  services.workers.for_each(pieces.size(), [&](size_t index, size_t /*worker*/) {
    services.cancel.check();
    const auto [chunk, first] = pieces[index];
    const size_t count = std::min(kPieceRows, static_cast<size_t>(chunk->array->length) - first);
    assembler.put(chunk->first_row + first, rows(*chunk, first, count));
  });
  return assembler.finish();
}

Value ArrowTable::value(Services& services, const FieldSet& wanted) const {
  const std::lock_guard lock(mutex_);
  const auto column = [&](size_t field) -> const Column& {
    if (!columns_[field]) columns_[field] = convert(services, field);
    return *columns_[field];
  };
  if (!schema_) return sequence_of(column(0));
  const Ref<Store> store = make<Store>(schema_, size_);
  for (size_t field = 0; field < schema_->size(); ++field) {
    if (wanted.contains(schema_->names()[field])) store->column(field) = column(field);
  }
  return table_of(store);
}

}  // namespace spl
