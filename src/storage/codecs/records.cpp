// Records by value: the head names their fields, and a block holds a nested column for each.
#include "data/store.h"
#include "storage/codecs/chunk.h"
#include "storage/stored_schema.h"

namespace spl::storage {
namespace {

class RecordEncoder final : public Encoder {
 public:
  RecordEncoder(Column records, CodecContext context) : records_(std::move(records)), context_(context) {}

  void write_head(ByteWriter& out) const override {
    (context_.pins != nullptr ? pack_schema : write_schema)(records_.store().schema(), out);
  }
  void write_block(size_t begin, size_t count, ByteWriter& out) const override {
    const Column records = records_.slice(begin, count);
    for (size_t field = 0; field < records.store().schema().size(); ++field) {
      write_nested(field_of(records, field), context_, out);
    }
  }

 private:
  Column records_;
  CodecContext context_;
};

class RecordDecoder final : public Decoder {
 public:
  RecordDecoder(ByteReader& head, CodecContext context)
      : context_(context), schema_(context.pins != nullptr ? unpack_schema(head) : read_schema(head)) {}

  void open_block(ByteReader& in, size_t rows) override {
    fields_.clear();
    while (fields_.size() < schema_->size()) fields_.push_back(open_nested(in, rows, context_));
  }

  [[nodiscard]] Column read(size_t begin, size_t count, const uint8_t* active) const override {
    Ref<Store> store = make<Store>(schema_, count, Store::Life::Passing);
    for (size_t field = 0; field < fields_.size(); ++field) {
      store->column(field) = fields_[field].read(begin, count, active);
    }
    return Column::records(std::move(store), 0, count);
  }

 private:
  CodecContext context_;
  Ref<Schema> schema_;
  std::vector<ChunkDecoder> fields_;
};

std::unique_ptr<Encoder> plan(const Column& column, CodecContext context) {
  if (!column.holds_records()) return nullptr;
  return std::make_unique<RecordEncoder>(column, context);
}

}  // namespace

const Codec kRecordCodec = {plan, open_decoder<RecordDecoder>};

}  // namespace spl::storage
